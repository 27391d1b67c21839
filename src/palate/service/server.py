"""A server's life: listen at once, get ready in the background, and stop cleanly."""

import asyncio
import gc
import logging
import signal
import socket
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial

import uvicorn

from palate.errors import InputError
from palate.service.app import application
from palate.service.corking import CorkedProtocol
from palate.service.guard import Guard
from palate.service.live import Service
from palate.service.metrics import REGISTRY, Vitals
from palate.store import Contents, Kind, Row

GRACE_SECONDS = 20  # For the requests under way at a stop.
# A commit needs the GIL several times, and by default would wait 5 ms for it each time.
SWITCH_SECONDS = 0.0005

logger = logging.getLogger("palate")


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Palate cannot listen on {host}, port {port}: {error.strerror}. Give another --host "
            "or --port."
        ) from error


def run(
    service: Service,
    guard: Guard,
    listener: socket.socket,
    given: Contents | None,
    opening: Sequence[Row] = (),
) -> None:
    """Serve until a signal comes. What is `given` is loaded, and `opening` ratings arrive live."""
    config = uvicorn.Config(
        application(service, guard),
        http=CorkedProtocol,
        lifespan="off",
        ws="none",
        log_level="warning",
        access_log=False,  # Ids travel in the query.
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    host, port = listener.getsockname()[:2]
    url = f"http://{f'[{host}]' if ':' in host else host}:{port}"

    async def start(tasks: asyncio.TaskGroup) -> None:
        await _in_daemon(partial(service.prepare, given))
        service.start(tasks)
        await service.record(Kind.RATE, list(map(list, opening)))
        REGISTRY.register(Vitals(service))
        gc.freeze()  # A full collection would otherwise walk all that Numba has imported.
        service.started = True
        logger.info("Ready at %s, with %s ratings.", url, f"{len(service.recommender):,}")

    async def serve() -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(start(tasks))
                await server.serve([listener])
                raise _StoppedError
        except* _StoppedError:
            logger.info("Stopped.")

    logger.info("Starting at %s", url)
    sys.setswitchinterval(SWITCH_SECONDS)
    for stop in (signal.SIGINT, signal.SIGTERM):  # Uvicorn raises these again once it has stopped.
        signal.signal(stop, server.handle_exit)
    with asyncio.Runner(loop_factory=config.get_loop_factory()) as loop:
        try:
            loop.run(serve())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None


class _StoppedError(Exception):
    """Ends the background tasks, once the last request has been answered."""


async def _in_daemon(work: Callable[[], None]) -> None:
    """Run slow work in a thread that a stop need not wait for."""
    outcome: Future[None] = Future()
    outcome.set_running_or_notify_cancel()

    def attempt() -> None:
        try:
            work()
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    await asyncio.wrap_future(outcome)
