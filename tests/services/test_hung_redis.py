import socket
from datetime import UTC, datetime

import httpx
import msgspec

from tests.support.plant import SITE_FILE, sample


def test_a_sample_is_stored_although_redis_hangs(embedded):
    embedded.load_site(SITE_FILE)
    headers = {"Authorization": f"Bearer {embedded.run('create_token', '--battery', 'test')}"}
    with socket.create_server(("127.0.0.1", 0)) as silent:
        embedded.env["REDIS_URL"] = f"redis://127.0.0.1:{silent.getsockname()[1]}"
        with embedded.serving() as url:
            body = msgspec.json.encode(sample(datetime.now(UTC)))
            address = f"{url}/api/v1/batteries/test/samples"
            assert httpx.post(address, content=body, headers=headers, timeout=45).json()["new"] == 1
