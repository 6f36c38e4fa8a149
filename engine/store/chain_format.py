"""A chain as the column `chains.state` holds it.

A chain from an earlier format lacks some fields. It is read with their defaults until it has been derived again.
"""

import json
from typing import Any

from hardwon.engine.base.chains import Chain, ChainError, FailedCheck, Fix, TimelineMark
from hardwon.engine.base.text import to_json
from hardwon.engine.store.event_format import error_from_fields, error_to_fields


def chain_to_json(chain: Chain) -> str:
    fields = {
        "id": chain.id,
        "project": chain.project,
        "command": chain.command,
        "status": chain.status,
        "marks": [_mark_to_fields(mark) for mark in chain.marks],
        "errors": [_error_to_fields(error) for error in chain.errors],
        "fixes": [_fix_to_fields(fix) for fix in chain.fixes],
        "fix": chain.fix,
        "checks": [[check.key, check.steps, check.directory, check.tests, check.skipped] for check in chain.checks],
        "wrong_command": chain.is_wrong_command,
        "outputs": chain.outputs,
        "failed_edits": chain.failed_edits,
        "heir_of": chain.resolved_by,
        "waiting": chain.waiting,
        "round": chain.waiting_from,
        "worktree": chain.worktree,
        "branch": chain.branch,
        "sessions": chain.sessions,
        "repeated": chain.repeated,
    }
    return to_json(fields)


def chain_from_json(state: str) -> Chain:
    fields = json.loads(state)
    chain = Chain(id=fields["id"], project=fields["project"], command=fields["command"])
    chain.status = fields["status"]
    chain.marks = [_mark_from_fields(mark) for mark in fields["marks"]]
    chain.errors = [_error_from_fields(error) for error in fields["errors"]]
    chain.fixes = [_fix_from_fields(fix) for fix in fields["fixes"]]
    chain.fix = fields.get("fix")
    chain.checks = [FailedCheck(*check) for check in fields.get("checks", ())]
    chain.is_wrong_command = fields.get("wrong_command", False)
    chain.outputs = fields["outputs"]
    chain.failed_edits = fields["failed_edits"]
    chain.resolved_by = fields.get("heir_of", "")
    chain.waiting = fields["waiting"]
    chain.waiting_from = fields["round"]
    chain.worktree = fields["worktree"]
    chain.branch = fields["branch"]
    chain.sessions = fields["sessions"]
    chain.repeated = fields["repeated"]
    return chain


def _mark_to_fields(mark: TimelineMark) -> dict[str, Any]:
    return {
        "role": mark.role,
        "at": mark.at,
        "seq": mark.seq,
        "viewer": mark.observer,
        "tree": mark.tree,
        "remark": mark.remark,
        "attempts": mark.attempts,
    }


def _mark_from_fields(fields: dict[str, Any]) -> TimelineMark:
    return TimelineMark(
        role=fields["role"],
        at=fields["at"],
        seq=fields["seq"],
        observer=fields["viewer"],
        tree=fields["tree"],
        attempts=fields["attempts"],
        remark=fields["remark"],
    )


def _error_to_fields(error: ChainError) -> dict[str, Any]:
    return error_to_fields(error) | {
        "first_at": error.first_at,
        "shown": error.shown,
        "gone": error.gone,
        "since": error.since,
        "abandoned": error.abandoned,
        "fixes": error.fixes,
        "taken_back": error.taken_back,
        "tried": error.tried,
        "executions": error.executions,
    }


def _error_from_fields(fields: dict[str, Any]) -> ChainError:
    error = ChainError(error_from_fields(fields), fields["first_at"])
    error.since, error.shown, error.gone = fields.get("since", 0), fields.get("shown"), fields.get("gone")
    error.abandoned, error.fixes = fields.get("abandoned", ""), fields.get("fixes", [])
    error.taken_back = fields.get("taken_back", [])
    error.tried, error.executions = fields["tried"], fields["executions"]
    return error


def _fix_to_fields(fix: Fix) -> dict[str, Any]:
    return {
        "id": fix.id,
        "files": fix.files,
        "commands": fix.commands,
        "invocation": fix.invocation,
        "core": fix.core,
        "narrow": fix.is_narrow,
        "at": fix.at,
        "live": fix.live,
        "viewer": fix.observer,
        "worktree": fix.worktree,
        "branch": fix.branch,
        "head": fix.head,
        "undone": fix.undone,
        "undone_at": fix.undone_at,
        "undone_in": fix.undone_in,
        "undone_by": fix.undone_by,
        "undone_where": fix.undone_location,
        "stale_at": fix.stale_at,
    }


def _fix_from_fields(fields: dict[str, Any]) -> Fix:
    fix = Fix(fields["files"], fields["commands"], fields.get("invocation", ""))
    fix.id, fix.core, fix.is_narrow = fields["id"], fields.get("core", fix.core), fields.get("narrow", False)
    fix.at, fix.live, fix.observer = fields["at"], fields["live"], fields["viewer"]
    fix.worktree, fix.branch, fix.head = fields["worktree"], fields["branch"], fields["head"]
    fix.undone = fields["undone"]
    fix.undone_at = fields.get("undone_at")
    fix.undone_in = fields.get("undone_in", "")
    fix.undone_by = fields.get("undone_by", "")
    fix.undone_location = fields.get("undone_where", "")
    fix.stale_at = fields.get("stale_at")
    return fix
