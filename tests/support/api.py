"""One battery's REST API, through Django's test client."""

import msgspec


class Api:
    def __init__(self, client, slug, token):
        self.client, self.url = client, f"/api/v1/batteries/{slug}"
        self.headers = {"Authorization": f"Bearer {token}"}

    def get(self, route="", **query):
        return self.client.get(f"{self.url}/{route}".rstrip("/"), query, headers=self.headers)

    def post(self, body):
        body = body if isinstance(body, bytes) else msgspec.json.encode(body)
        url = f"{self.url}/samples"
        return self.client.post(url, body, "application/json", headers=self.headers)

    def pages(self, route, **query):
        response = self.get(route, **query)
        while True:
            assert response.status_code == 200, response.text
            yield response.json()["items"]
            if not (following := response.json()["next"]):
                return
            response = self.client.get(following, headers=self.headers)

    def all(self, route, **query):
        return [item for page in self.pages(route, **query) for item in page]
