"""The way in for every request.

FastAPI describes the routes and serves the pages. The routes themselves are called from here:
its router, middleware and dependency solver cost many times what a prediction does.
"""

from collections.abc import Mapping
from time import perf_counter
from typing import Any

import orjson
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from palate.errors import InputError
from palate.service.guard import Guard
from palate.service.live import Service
from palate.service.metrics import timings
from palate.service.parsing import Parser, parser_for
from palate.service.replies import Problem
from palate.service.routes import ROUTES, Route
from palate.store import UnavailableError

JSON_HEADERS = [
    (b"content-type", b"application/json"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


class Dispatcher:
    def __init__(self, service: Service, guard: Guard, pages: ASGIApp) -> None:
        self._service, self._guard, self._pages = service, guard, pages
        self._paths: dict[str, dict[str, tuple[Route, Parser | None]]] = {}
        for route in ROUTES:
            for method in ("GET", "HEAD") if route.method == "GET" else (route.method,):
                self._paths.setdefault(route.path, {})[method] = route, parser_for(route.handler)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        methods = self._paths.get(scope["path"])
        if methods is None and scope["path"].startswith("/v1/"):
            await _send(send, 404, Problem("There is no such route. /docs lists them."), None)
        elif methods is None:
            await self._pages(scope, receive, send)
        elif found := methods.get(scope["method"]):
            route, started = found[0], perf_counter()
            status, reply, headers = await self._answer(*found, scope, receive)
            if isinstance(reply, Response):
                await reply(scope, receive, send)
            else:
                await _send(send, status, reply, headers)
            timings(route.method, route.path, status).observe(perf_counter() - started)
        else:
            allowed = ", ".join(methods)
            await _send(send, 405, Problem(f"This takes {allowed}."), {"allow": allowed})

    async def _answer(
        self, route: Route, parse: Parser | None, scope: Scope, receive: Receive
    ) -> tuple[int, Any, Mapping[str, str] | None]:
        headers = dict(scope["headers"])
        try:
            self._guard.check(headers, route.access)
            if route.access != "open":
                self._service.require_started()
            asked = [await parse(scope, receive, headers)] if parse else []
            return 200, await route.handler(self._service, *asked), None
        except HTTPException as refusal:
            return refusal.status_code, Problem(refusal.detail), refusal.headers
        except UnavailableError as error:
            return 503, Problem(f"{error} Try again shortly."), {"retry-after": "1"}
        except InputError as error:
            return 422, Problem(str(error)), None


async def _send(send: Send, status: int, reply: Any, more: Mapping[str, str] | None) -> None:
    body = orjson.dumps(reply, option=orjson.OPT_UTC_Z)
    headers = [*JSON_HEADERS, (b"content-length", b"%d" % len(body))]
    if more:
        headers += [(name.encode(), value.encode()) for name, value in more.items()]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
