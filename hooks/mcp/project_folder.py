"""Chooses the one folder whose project the server answers for, and keeps to it."""

import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from mcp import MCPError, types
from mcp.server import ServerRequestContext
from pydantic import ValidationError

_ROOTS = "roots"
_TIMEOUT_SECONDS = 5


class ProjectFolder:
    """A client can be asked for its roots only during a request, so the first tool call decides."""

    def __init__(self, directory: str, *, is_chosen: bool) -> None:
        self._directory = directory
        self._is_decided = is_chosen

    async def directory(
        self, context: ServerRequestContext[object], call: types.CallToolRequestParams
    ) -> str | types.InputRequiredResult:
        """Return the folder, or the question that the client must answer before it repeats the call."""
        capabilities = context.session.client_capabilities
        answer: object = None
        if not self._is_decided and capabilities is not None and capabilities.roots is not None:
            if context.session.can_send_request:
                with anyio.move_on_after(_TIMEOUT_SECONDS), suppress(MCPError, ValidationError):
                    answer = await context.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
            elif call.request_state == _ROOTS:
                answer = (call.input_responses or {}).get(_ROOTS)
            else:
                # Since protocol 2026-07-28, a server sends no requests of its own.
                questions: types.InputRequests = {_ROOTS: types.ListRootsRequest()}
                return types.InputRequiredResult(input_requests=questions, request_state=_ROOTS)
        # Another call may have decided while this one waited.
        if not self._is_decided and isinstance(answer, types.ListRootsResult):
            self._directory = _choose_root([str(root.uri) for root in answer.roots], self._directory)
        self._is_decided = True
        return self._directory


def _choose_root(uris: list[str], working: str) -> str:
    """Of several roots, the one that holds the working directory wins, and otherwise the first."""
    paths = [url2pathname(parts.path) for parts in map(urlsplit, uris) if parts.netloc in ("", "localhost")]
    folders = [os.path.realpath(path) for path in paths if os.path.isdir(path)]
    holders = [folder for folder in folders if Path(working).resolve().is_relative_to(folder)]
    return max(holders, key=len) if holders else next(iter(folders), working)
