"""The application: the routes, their OpenAPI description, and the pages."""

import inspect
import mimetypes
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Security
from fastapi.responses import JSONResponse, Response
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp

from palate.service import limits
from palate.service.dispatch import Dispatcher
from palate.service.guard import Guard
from palate.service.live import Service
from palate.service.replies import Problem
from palate.service.routes import ROUTES, Route

PAGE_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "cache-control": "no-cache",
}
REFUSALS = {
    400: "The request cannot be read.",
    401: "The key is missing or wrong.",
    403: "The key can only read, or the request is from another origin.",
    413: f"The body is over {limits.BODY_BYTES:,} bytes.",
    415: "The body is not marked as JSON.",
    422: "A value is wrong, and nothing was changed.",
    503: "The service is starting, or the database is full or away.",
}


class Page(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers.update(PAGE_HEADERS)
        return response


def application(service: Service, guard: Guard) -> ASGIApp:
    api = FastAPIOffline(
        title="Palate",
        summary="Recommendations that learn from each rating as it arrives.",
        version=version("palate"),
        redoc_url=None,
        static_url="/docs/static",
    )
    for route in ROUTES:
        _describe(api, service, route)
    # Windows may have .js down as plain text, which a browser will not run as a module.
    mimetypes.add_type("text/javascript", ".js")
    api.mount("/", Page(directory=Path(__file__).with_name("page"), html=True))
    return Dispatcher(service, guard, api)


def _describe(api: FastAPI, service: Service, route: Route) -> None:
    guarded = route.access != "open"
    returns = inspect.signature(route.handler).return_annotation
    api.add_api_route(
        route.path,
        partial(route.handler, service),
        methods=[route.method],
        name=route.handler.__name__,
        operation_id=route.handler.__name__,
        description=inspect.getdoc(route.handler),
        tags=[route.handler.__module__.rpartition(".")[2].replace("_", " ").capitalize()],
        dependencies=[Security(HTTPBearer(auto_error=False))] if guarded else [],
        response_class=returns if issubclass(returns, Response) else JSONResponse,
        responses={
            status: {"model": Problem, "description": meaning}
            for status, meaning in REFUSALS.items()
            if guarded or status == 503
        },
    )
