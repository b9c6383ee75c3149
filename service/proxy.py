"""Serve under a path, such as `https://lab.example/genesift/`."""

from starlette.types import ASGIApp, Receive, Scope, Send


class UnderPath:
    """Tells the application its root path, whether the proxy strips that from a request or passes it on.

    uvicorn's own option suits only a proxy that strips it.
    """

    def __init__(self, app: ASGIApp, root_path: str) -> None:
        self._app = app
        self._root_path = root_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope["root_path"] = self._root_path
            if not f"{scope['path']}/".startswith(f"{self._root_path}/"):
                scope["path"] = self._root_path + scope["path"]
                scope["raw_path"] = self._root_path.encode() + scope["raw_path"]
        await self._app(scope, receive, send)
