"""Carries one payload from an agent client to the engine, and the engine's recall back."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from hardwon.engine.base.calls import Call, SessionEnd, ToolStart
from hardwon.engine.base.clock import now
from hardwon.engine.base.errors import ConfigError, StoreError
from hardwon.engine.base.home import Home
from hardwon.engine.capture.entries import event_id
from hardwon.engine.capture.recorder import Recorder
from hardwon.engine.clients.registry import payload_format
from hardwon.engine.privacy.off_record import OFF, UNKNOWN_PARENT, SessionMarks, note_unheard
from hardwon.engine.privacy.open_sessions import note_closed, note_open
from hardwon.engine.store.store import Store
from hardwon.hooks.off_record import notice, why_off, withhold_changes

MAX_PAYLOAD = 32 << 20
# How long to wait for the store before spooling instead.
_PATIENCE_SECONDS = 0.4


def serve(home: Home, client: str) -> str | None:
    """Return why the payload was dropped, if it was."""
    at = now()
    data = _read_stdin()
    if data is None:
        return "a payload over 32 MiB"
    form = payload_format(client)
    if form is None:
        return "an unknown client"
    try:
        payload = json.loads(data.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        return "a payload that is not a JSON object" if data.strip() else "an empty payload"
    if client == "kimi":
        _follow_shell_calls(home, payload)
    calls = form.read_payload(payload, at)
    if not calls:
        return None
    mark = why_off(home, client, payload, calls)
    message = notice(home, client, payload, calls, mark)
    if mark is None and isinstance(calls[0], ToolStart):
        return None
    if mark is None:
        return _record(home, calls, lambda recall: _write_stdout(form.reply(payload, recall)))
    _keep_off_the_record(home, calls, mark)
    # Only after the mark is written, so that it never confirms what does not hold.
    if message:
        _write_stdout(form.notice(message))
    if mark != UNKNOWN_PARENT and not isinstance(calls[-1], ToolStart):
        withhold_changes(home, calls)
    return None


def _follow_shell_calls(home: Home, payload: dict[str, Any]) -> None:
    from hardwon.engine.clients.kimi.shell import follow_calls

    # Recording the call reports a home that cannot be written.
    with suppress(OSError):
        follow_calls(home, payload)


def _keep_off_the_record(home: Home, calls: list[Call], mark: str) -> None:
    """Every call of a session that is off the record comes here, its start, prompts and end included."""
    last = calls[-1]
    SessionMarks(home).add(last.origin.session, mark)
    # If a fork proves to be on the record, its transcript supplies the calls that were held back.
    if mark != UNKNOWN_PARENT:
        note_unheard(home, [event_id(call.origin) for call in calls if call.origin.key or call.origin.call_id])
    if mark == OFF:
        (note_closed if isinstance(last, SessionEnd) and not last.is_compaction else note_open)(home, last.origin)


def _record(home: Home, calls: list[Call], tell: Callable[[str], None]) -> str | None:
    store = Store(home, busy_timeout=_PATIENCE_SECONDS)
    try:
        recalls = [recall for call in calls if (recall := Recorder(store).record(call))]
        if recalls:
            tell("\n".join(recalls))
    except ConfigError:
        return "the configuration cannot be read"
    except (StoreError, OSError):
        return "neither the store nor the spool could be written"
    finally:
        # The last connection to close empties the WAL, which would otherwise grow with every call.
        store.close()
    return None


def _read_stdin() -> bytes | None:
    """Read to the end even past the limit, so that the client's write does not fail."""
    chunks, size = [], 0
    while chunk := os.read(0, 1 << 16):
        size += len(chunk)
        if size <= MAX_PAYLOAD:
            chunks.append(chunk)
    return b"".join(chunks) if size <= MAX_PAYLOAD else None


def _write_stdout(reply: str) -> None:
    data = reply.encode() + b"\n"
    while data:
        data = data[os.write(1, data) :]
