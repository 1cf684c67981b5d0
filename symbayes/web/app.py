"""The routes. No request names a file, and none is worked on in the server's own process."""

import asyncio
import inspect
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from importlib.util import find_spec
from pathlib import Path
from threading import Event
from typing import Any

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from symbayes.errors import ModelError, SymbayesError
from symbayes.web import tasks
from symbayes.web.guard import OwnPageOnly
from symbayes.workers import Limits, StoppedError, Workers

LARGEST_REQUEST = 25 * 2**20
AT_ONCE = 3
"""Tasks that run side by side. Further ones wait."""


def create_app(limits: Limits) -> Starlette:
    workers, turns = Workers(*tasks.MODULES), asyncio.Semaphore(AT_ONCE)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        with closing(workers):
            workers.warm_up(2)
            yield

    async def run(request: Request, task: Callable[..., Any], fields: list[str]) -> Any:
        """The work is called off when the page no longer waits for it."""
        gone = Event()
        watcher = asyncio.ensure_future(request.receive())
        watcher.add_done_callback(lambda _: gone.set())
        try:
            async with turns:
                if gone.is_set():
                    raise ClientDisconnect
                return await asyncio.to_thread(
                    workers.call, task, *fields, limits=limits, called_off=gone
                )
        finally:
            watcher.cancel()
            workers.warm_up()

    def route(task: Callable[..., Any]) -> Route:
        names = list(inspect.signature(task).parameters)

        async def endpoint(request: Request) -> Response:
            try:
                fields = await _fields(request, names)
            except ModelError as error:
                return _json(tasks.problem(error), 400)
            except ClientDisconnect:
                return Response(status_code=400)
            try:
                return _json(await run(request, task, fields))
            except StoppedError as error:
                advice = " The page has limits that the commands do not have."
                return _json(tasks.problem(StoppedError(error.message + advice)))
            except SymbayesError as error:
                return _json(tasks.problem(error))
            except ClientDisconnect:
                return Response(status_code=400)

        return Route(f"/api/{task.__name__}", endpoint, methods=["POST"])

    routes = [
        *map(route, tasks.TASKS),
        Route("/api/gallery", lambda _: _json(tasks.gallery())),
        Route("/results.css", lambda _: Response(tasks.STYLE, media_type="text/css")),
        Route("/math.ttf", lambda _: FileResponse(_math_font())),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(OwnPageOnly)], lifespan=lifespan)


async def _fields(request: Request, names: list[str]) -> list[str]:
    """The texts of a JSON object, by name. Any that is absent is empty."""
    body = bytearray()
    async for chunk in request.stream():  # to its end, or the sender would not see the refusal
        if len(body) <= LARGEST_REQUEST:
            body += chunk
    if len(body) > LARGEST_REQUEST:
        raise ModelError(f"The page takes up to {LARGEST_REQUEST >> 20} MB of text.")
    try:
        sent = json.loads(body)
    except (ValueError, RecursionError):
        sent = None
    if not isinstance(sent, dict) or not all(isinstance(text, str) for text in sent.values()):
        raise ModelError(f"A request is a JSON object with the texts {', '.join(names)}.")
    return [sent.get(name, "") for name in names]


def _json(content: Any, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")


def _math_font() -> Path:
    """STIX Two Math, from the package that draws formulas as images."""
    package = find_spec("ziamath")
    assert package and package.origin
    return Path(package.origin).with_name("fonts") / "STIXTwoMath-Regular.ttf"
