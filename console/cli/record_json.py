"""The JSON of each record. Scripts rely on these names, so add fields but never change one."""

from dataclasses import asdict
from typing import Any

from hardwon.engine.api.records import (
    ChainHistory,
    ChainRecord,
    EventRecord,
    FileChange,
    NoteRecord,
    RecallRecord,
    headline_of,
)
from hardwon.engine.base.events import SHELLS


def event_json(event: EventRecord) -> dict[str, Any]:
    change, is_command = event.change, event.kind == "command"
    # A history file does not say where its commands ran.
    is_placed = event.live or (event.project and event.client not in SHELLS)
    return {
        "id": event.id,
        "kind": event.kind,
        "at": event.at,
        "recorded_at": event.recorded_at,
        "live": event.live,
        "project": event.project,
        "branch": event.branch or None,
        "client": event.client or None,
        "session": event.session or None,
        "agent": event.agent or None,
        "call_id": event.call_id or None,
        "command": event.command if is_command else None,
        "directory": (event.directory or ".") if is_command and is_placed else None,
        "outcome": event.outcome,
        "basis": event.basis,
        "exit_code": event.exit_code,
        "duration_ms": event.duration_ms,
        "remark": event.remark or None,
        "errors": event.errors,
        "headline": headline_of(event),
        "commit": event.commit or None,
        "by": event.said_by,
        "role": event.role or None,
        "path": event.path or None,
        "added": change and change.added,
        "removed": change and change.removed,
        "outside": event.outside,
        "chain": event.chain,
        "rejected": event.rejected,
    }


def full_event_json(event: EventRecord) -> dict[str, Any]:
    diff = event.change and event.change.diff
    return event_json(event) | {"excerpt": event.excerpt or None, "diff": diff, "text": event.text or None}


def chain_json(chain: ChainRecord) -> dict[str, Any]:
    fix = chain.fix
    return {
        "id": chain.id,
        "kind": "chain",
        "project": chain.project,
        "status": chain.status,
        "rejected": chain.rejected,
        "routine": chain.routine,
        "standing": chain.standing,
        "command": chain.command,
        "errors": chain.errors,
        "failures": chain.failures,
        "first_at": chain.first_at,
        "at": chain.last_at,
        "fix": fix
        and {
            "files": [f.path for f in fix.files],
            "commands": fix.commands,
            "diff": fix.diff,
            "at": fix.passed_at,
        },
    }


def history_json(history: ChainHistory) -> dict[str, Any]:
    steps = [
        {
            "role": step.role,
            "at": step.at,
            "event": step.event and step.event.id,
            "remark": step.remark or None,
            "files": [_change_json(change) for change in step.files],
            "commands": step.commands,
        }
        for step in history.steps
    ]
    return chain_json(history.chain) | {
        "timeline": steps,
        "recalls": [recall_json(r) for r in history.recalls],
    }


def _change_json(change: FileChange) -> dict[str, Any]:
    return {"path": change.path, "added": change.added, "removed": change.removed, "diff": change.diff}


def note_json(note: NoteRecord) -> dict[str, Any]:
    return asdict(note) | {"project": note.project or None}


def recall_json(recall: RecallRecord) -> dict[str, Any]:
    return {
        "id": recall.id,
        "kind": "recall",
        "at": recall.at,
        "session": recall.session,
        "agent": recall.agent or None,
        "event": recall.event,
        "chain": recall.chain,
        "reason": recall.reason,
        "summary": recall.summary,
        "text": recall.text,
    }
