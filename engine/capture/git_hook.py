"""Answers git's hooks: reviews what is staged before a commit, and starts a sync after one."""

from __future__ import annotations

from contextlib import closing

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.calls import COMMIT_STOPPED, HookResult
from hardwon.engine.base.errors import ConfigError, StoreError
from hardwon.engine.base.home import Home, is_switched_off
from hardwon.engine.capture.hook_store import BAD_CONFIG
from hardwon.engine.capture.job_starter import sync_after_commit
from hardwon.engine.chains.rebuild import rebuild_if_quick
from hardwon.engine.clients.markers import agent_marker, agent_session
from hardwon.engine.git.place import locate
from hardwon.engine.git.plumbing import GitError
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.privacy.open_sessions import why_off_record
from hardwon.engine.projects.identity import find_project
from hardwon.engine.recall.precheck.review import format_concerns, is_strict, review_staged, stops_commit
from hardwon.engine.store.git_hook_runs import record_git_hook_run
from hardwon.engine.store.store import Store

_BUSY_SECONDS = 0.4


def answer_git_hook(home: Home, hook: str, directory: str) -> HookResult:
    """A reply that opens with `COMMIT_STOPPED` stops the commit."""
    place = locate(directory)
    is_agent = agent_marker() is not None
    if is_switched_off() or not place.repository or (is_agent and why_off_record(home, agent_session(), place.root)):
        return HookResult()
    try:
        if Gate(home, place).is_off:
            return HookResult()
    except ConfigError:
        return HookResult(drop_reason=BAD_CONFIG)
    record_git_hook_run(home, place.repository)
    if hook == "pre-commit":
        return _review_commit(home, Caller(place, is_agent))
    sync_after_commit(home, place)
    return HookResult()


def _review_commit(home: Home, caller: Caller) -> HookResult:
    try:
        with closing(Store(home, busy_timeout=_BUSY_SECONDS)) as store:
            rebuild_if_quick(store, find_project(store, caller.place) or 0)
            concerns = review_staged(store, caller)
    except StoreError:
        return HookResult(drop_reason="the store could not be read before a commit")
    except GitError:
        return HookResult(drop_reason="git could not list the staged files")
    if not concerns:
        return HookResult()
    heading = "hardwon: about this commit"
    if stops_commit(concerns) and is_strict(caller.place):
        remedy = "`git -c hardwon.strict=false commit` makes it anyway."
        heading = f"{COMMIT_STOPPED}, since hardwon.strict is set. {remedy}"
    return HookResult(f"{heading}\n{format_concerns(concerns, caller)}")
