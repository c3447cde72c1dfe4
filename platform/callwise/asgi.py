"""The web application: the call API on the event loop, and Django behind it for the rest."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager
from functools import cache
from typing import Any, cast

from a2wsgi import WSGIMiddleware
from django.core.handlers.wsgi import WSGIHandler
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.types import ASGIApp
from starlette.websockets import WebSocket

from callwise.openapi import describe_api
from dialogue_apps.calls.models import App
from dialogue_apps.calls.switchboard import Switchboard
from dialogue_apps.calls.uptime import keep_uptime, start_uptime
from dialogue_apps.channels.grants import Grants
from dialogue_apps.channels.http import CallApi, refusal_response
from dialogue_apps.channels.stream import stream_route
from dialogue_apps.engine.outputs import Refused
from dialogue_apps.flow.format import json_schema
from monitoring.health.metrics import metrics

Job = Callable[[Switchboard], Coroutine[Any, Any, None]]
"""Runs beside the server for as long as it is up."""


def create_application(jobs: Sequence[Job] = ()) -> Starlette:
    switchboard = Switchboard()
    grants = Grants(switchboard.store)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        period = await switchboard.store.write(start_uptime)
        tasks = [asyncio.create_task(keep_uptime(switchboard.store, period))]
        tasks += [asyncio.create_task(job(switchboard)) for job in jobs]
        yield
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        await switchboard.close()

    async def health(_: Request) -> Response:
        try:
            await switchboard.store.read(App.objects.exists)
        except Refused as refusal:
            return refusal_response(refusal)
        return JSONResponse({"status": "ok"})

    django = cast(ASGIApp, WSGIMiddleware(cast(Any, WSGIHandler()), workers=4))
    routes = [
        *CallApi(switchboard, grants).routes(),
        stream_route(switchboard, grants),
        WebSocketRoute("/{path:path}", WebSocket.close),
        Route("/healthz", health),
        Route("/metrics", metrics),
        _document("/api/v1/openapi.json", describe_api),
        _document("/api/v1/flow.schema.json", json_schema),
        Mount("", django),
    ]
    return Starlette(routes=routes, lifespan=lifespan)


def _document(path: str, make: Callable[[], dict[str, Any]]) -> Route:
    made = cache(make)
    return Route(path, lambda _: JSONResponse(made()))
