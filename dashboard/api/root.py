from typing import Any

from django.contrib.auth.decorators import login_not_required
from ninja import NinjaAPI, Swagger
from ninja.openapi.docs import ABS_TPL_PATH

from dashboard.api import advice, alarms, errors, plant, rollups, samples
from dashboard.api.rates import BAD_TOKENS, POSTS, READS, BearerToken
from dashboard.history import api as exports

DESCRIPTION = f"""
A token belongs to one battery. It reads, and posts samples unless it is read-only.
No route decides, sets a mode or writes to a valve.

A list comes a page at a time: follow `next` until it is null. Times are in the plant's zone.

For each token, a web process takes {READS.burst:,} reads at once and then {READS.per_second} a
second, and {POSTS.burst:,} posts at once and then {POSTS.per_second:,} a second. An address may
send {BAD_TOKENS.burst} bad tokens, and then {BAD_TOKENS.per_second} a second.
"""
REFUSAL = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}


class OwnSwagger(Swagger):
    """Ninja is not an installed app, and would therefore fetch its scripts from another host."""

    template_cdn = str(ABS_TPL_PATH / "swagger.html")


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Any) -> str:
        return operation.view_func.__name__

    def get_openapi_schema(self, **options: Any) -> Any:
        """With the refusals that all routes share."""
        schema = super().get_openapi_schema(**options)
        schema["components"]["schemas"]["Refusal"] = REFUSAL
        body = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
        for methods in schema["paths"].values():
            for operation in methods.values():
                for status, meaning in errors.MEANINGS.items():
                    if status != 413 or "requestBody" in operation:
                        operation["responses"][status] = {"description": meaning, "content": body}
        return schema


api = Api(
    title="StoveOps",
    version="1",
    description=DESCRIPTION,
    auth=BearerToken(),
    # By default the page may send the schema's address to a validator on another host.
    docs=OwnSwagger(settings={"validatorUrl": None}),
    urls_namespace="api",
)
for part in (samples, plant, rollups, advice, alarms, exports):
    api.add_router("", part.router)
for kind in errors.EXPLAINED:
    api.add_exception_handler(kind, errors.explain)  # type: ignore[arg-type]


def api_urls() -> Any:
    """The API checks tokens itself, so it is exempt from the login that pages need."""
    patterns, app_name, namespace = api.urls
    for pattern in patterns:
        login_not_required(pattern.callback)  # type: ignore[type-var]
    return patterns, app_name, namespace
