"""Takes one payload from an agent's client, records its calls, and words the reply."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

from hardwon.engine.base.calls import HookResult, ToolStart
from hardwon.engine.base.clock import now
from hardwon.engine.base.home import Home
from hardwon.engine.capture.hook_store import run_with_store
from hardwon.engine.capture.off_record import keep_off_the_record, off_record_flag, off_record_notice
from hardwon.engine.capture.recorder import Recorder
from hardwon.engine.clients.registry import CLIENTS, payload_format, unmarked_shell
from hardwon.engine.store.store import Store

# How long to wait for the store before spooling instead.
_BUSY_SECONDS = 0.4


def capture_agent_payload(home: Home, client: str, data: bytes) -> HookResult:
    at = now()
    if client not in CLIENTS:
        return HookResult(drop_reason="an unknown client")
    payload = _parse(data)
    if payload is None:
        return HookResult(drop_reason="a payload that is not a JSON object" if data.strip() else "an empty payload")
    if shell := unmarked_shell(client):
        # Recording the call reports a home that cannot be written.
        with suppress(OSError):
            shell.follow_calls(home, payload)
    form = payload_format(client)
    calls = form.read_payload(payload, at)
    if not calls:
        return HookResult()
    flag = off_record_flag(home, payload, calls)
    notice = off_record_notice(home, payload, calls, flag)
    if flag:
        keep_off_the_record(home, calls, flag)
        return HookResult(form.notice(notice) if notice else "")
    if isinstance(calls[0], ToolStart):
        return HookResult()

    def record(store: Store) -> str:
        recalls = [recall for call in calls if (recall := Recorder(store).record(call))]
        return form.reply(payload, "\n".join(recalls)) if recalls else ""

    return run_with_store(home, _BUSY_SECONDS, record)


def _parse(data: bytes) -> dict[str, Any] | None:
    try:
        payload = json.loads(data.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        return None
    return payload if isinstance(payload, dict) else None
