"""An event as the store, the spool and a bundle hold it. These names are released, and never change."""

import json
from typing import Any

from hardwon.engine.base.events import ChangeDetail, CommandStep, Event, ProseDetail, RunCounts, RunDetail, RunError
from hardwon.engine.base.text import to_json
from hardwon.engine.store.admitted import AdmittedEvent

WRITTEN_COLUMNS = (
    *("id", "project", "worktree", "kind", "at", "recorded_at", "live", "client", "session", "agent", "call_id"),
    *("branch", "key", "changes", "outcome", "basis", "exit_code", "duration_ms", "path", "commit_hash", "headline"),
    *("command", "body", "detail"),
)
_READ_COLUMNS = ("seq", *WRITTEN_COLUMNS)
EVENT_COLUMNS = ", ".join(f"events.{name}" for name in _READ_COLUMNS)


def event_to_fields(event: Event) -> dict[str, Any]:
    """Return the written columns by name, in their order, with `detail` not yet encoded."""
    return {
        "id": event.id,
        # Shell history may belong to no project.
        "project": event.project or None,
        "worktree": event.worktree or None,
        "kind": event.kind,
        "at": event.at,
        "recorded_at": event.recorded_at,
        # The column is about this machine's hooks.
        "live": event.live and not event.is_from_bundle,
        "client": event.client,
        "session": event.session,
        "agent": event.agent,
        "call_id": event.call_id,
        "branch": event.branch,
        "key": event.key,
        "changes": event.changes,
        "outcome": event.outcome,
        "basis": event.basis,
        "exit_code": event.exit_code,
        "duration_ms": event.duration_ms,
        "path": event.path,
        "commit_hash": event.commit_hash,
        "headline": event.headline,
        "command": event.command,
        "body": event.body,
        "detail": _detail_to_fields(event),
    }


def event_from_fields(fields: dict[str, Any]) -> Event:
    """The spool of version 0.1.0 left out whatever was empty."""
    get, detail = fields.get, fields["detail"]
    event = Event(id=fields["id"], kind=fields["kind"], at=fields["at"])
    event.seq = get("seq", 0)
    event.project = get("project") or 0
    event.worktree = get("worktree") or 0
    event.recorded_at = get("recorded_at", 0)
    event.live = bool(detail.get("carried", get("live")))
    event.is_from_bundle = "carried" in detail
    event.client = get("client", "")
    event.session = get("session", "")
    event.agent = get("agent", "")
    event.call_id = get("call_id", "")
    event.author = detail.get("by", "agent")
    event.branch = get("branch", "")
    event.key = get("key", "")
    event.changes = get("changes", 0)
    event.outcome = get("outcome")
    event.basis = get("basis")
    event.exit_code = get("exit_code")
    event.duration_ms = get("duration_ms")
    event.path = get("path", "")
    event.commit_hash = get("commit_hash", "")
    event.headline = get("headline", "")
    event.command = get("command", "")
    event.body = get("body", "")
    if isinstance(event.detail, RunDetail):
        event.detail = _run_from_fields(detail)
    elif isinstance(event.detail, ChangeDetail):
        added, removed = detail.get("size", (0, 0))
        event.detail = ChangeDetail(added, removed, "outside" in detail, detail.get("since"), detail.get("fix", ""))
    else:
        event.detail = ProseDetail(detail.get("file", ""), detail.get("role", ""))
    return event


def event_to_row(event: Event) -> tuple[Any, ...]:
    """Return the values of `WRITTEN_COLUMNS`. Queries tell an event that has no detail by an empty text."""
    *values, detail = event_to_fields(event).values()
    return (*values, to_json(detail) if detail else "")


def event_from_row(row: tuple[Any, ...]) -> AdmittedEvent:
    """Read a row that starts with `EVENT_COLUMNS`."""
    fields = dict(zip(_READ_COLUMNS, row, strict=False))
    fields["detail"] = json.loads(fields["detail"]) if fields["detail"] else {}
    return AdmittedEvent(event_from_fields(fields))


def error_to_fields(error: RunError) -> dict[str, Any]:
    optional = {"tool": error.tool, "test": error.test_name, "group": error.test_group, "files": error.files}
    return {
        "key": error.key,
        "outline": error.outline,
        "rule": error.rule,
        "kind": error.kind,
        "text": error.text,
        "path": error.path,
        "routine": error.routine,
        "subjects": error.subjects,
        **{name: value for name, value in optional.items() if value},
    }


def error_from_fields(fields: dict[str, Any]) -> RunError:
    error = RunError(
        key=fields["key"],
        outline=fields["outline"],
        rule=fields["rule"],
        kind=fields["kind"],
        text=fields["text"],
        path=fields["path"],
        routine=fields["routine"],
        subjects=fields["subjects"],
    )
    error.tool, error.files = fields.get("tool", ""), fields.get("files", [])
    error.test_name, error.test_group = fields.get("test", ""), fields.get("group", "")
    return error


def _detail_to_fields(event: Event) -> dict[str, Any]:
    """A key is left out where its value says nothing. Those in `optional` say something even when they are empty."""
    detail = event.detail
    fields: dict[str, Any] = {"by": event.author if event.author != "agent" else ""}
    optional: dict[str, Any] = {"carried": event.live if event.is_from_bundle else None}
    if isinstance(detail, RunDetail):
        failed, counts = detail.failed_step, detail.counts
        fields |= {
            "steps": [[step.key, step.role, step.outcome, step.text] for step in detail.steps],
            "failed": failed and [failed.key, failed.role, failed.text],
            "errors": [error_to_fields(error) for error in detail.errors],
            "passed": " ".join(detail.passed_names),
            "remark": detail.remark,
            "tree": detail.tree,
            "fixes": detail.fixes_present,
            "commits": detail.fix_commits,
            "tools": detail.tools,
            "counts": counts and [counts.total, counts.skipped, counts.deselected],
            "skipped": " ".join(detail.skipped_names),
            "whole": detail.shows_every_error,
            "made": detail.made_commits,
        }
        optional |= {"task": detail.output_file, "head": detail.head}
    elif isinstance(detail, ChangeDetail):
        fields |= {"size": [detail.added, detail.removed], "outside": detail.is_outside, "fix": detail.moved_fix}
        optional["since"] = detail.since
    else:
        fields |= {"file": detail.path_hash, "role": detail.role}
    present = {name: value for name, value in fields.items() if value}
    return present | {name: value for name, value in optional.items() if value is not None}


def _run_from_fields(fields: dict[str, Any]) -> RunDetail:
    failed = fields.get("failed")
    run = RunDetail(
        steps=[CommandStep(key, role, outcome, text) for key, role, outcome, text in fields.get("steps", ())],
        failed_step=CommandStep(key=failed[0], role=failed[1], outcome="failed", text=failed[2]) if failed else None,
        errors=[error_from_fields(error) for error in fields.get("errors", ())],
        passed_names=fields.get("passed", "").split(),
        remark=fields.get("remark", ""),
        output_file=fields.get("task"),
        head=fields.get("head"),
        tree=fields.get("tree", ""),
        fixes_present=fields.get("fixes", {}),
    )
    run.fix_commits = fields.get("commits", {})
    run.tools = fields.get("tools", [])
    run.counts = RunCounts(*fields["counts"]) if "counts" in fields else None
    run.skipped_names = fields.get("skipped", "").split()
    run.shows_every_error = "whole" in fields
    run.made_commits = fields.get("made", [])
    return run
