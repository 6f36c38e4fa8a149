"""Every check: the engine's own, and one for each thing that `setup` can connect."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from hardwon.engine.api.handle import Handle
from hardwon.engine.api.health import (
    CaptureHealth,
    Check,
    Depth,
    Fact,
    Finding,
    Health,
    HookActivity,
    daemon_warning,
    judge_backlog,
    judge_drops,
    judge_hook_activity,
    ok,
    run_check,
    warn,
)
from hardwon.engine.base.errors import HardwonError
from hardwon.hooks.setup.target import Connection, Problem, Target
from hardwon.hooks.setup.targets import TARGETS


def run_checks(
    handle: Handle, depth: Depth, *, targets: bool = True, must_stop: Callable[[], bool] = lambda: False
) -> Iterator[Check]:
    """Yield each check as it is done. Nothing is created or changed."""

    def check_targets(capture: CaptureHealth) -> Iterator[Check]:
        if targets:
            for name, target in TARGETS.items():
                yield run_check(name, target.title, partial(_check_target, name, capture, handle.root))

    return Health(handle).run_checks(depth, check_targets, must_stop)


def is_shell_connected(root: str) -> bool:
    """Say whether any shell would report a command that is run in the folder `root`."""
    for target in TARGETS.values():
        with suppress(HardwonError):
            if target.kind == "shell" and _would_report(target.connection(root)):
                return True
    return False


def is_waiting(root: str, name: str) -> bool:
    """Say whether a client waits for the person's approval. It is quicker than its whole check."""
    with suppress(HardwonError):
        return any(problem.is_waiting for problem in TARGETS[name].connection(root).problems)
    return False


def _would_report(connection: Connection) -> bool:
    is_broken = any(problem.is_fatal for problem in connection.problems)
    return connection.is_registered and connection.is_trusted is not False and not is_broken


def _check_target(name: str, capture: CaptureHealth, root: str) -> Check:
    target = TARGETS[name]
    connection, activity, is_installed = target.connection(root), capture.activity(name), target.is_installed()
    findings = [_finding(problem) for problem in connection.problems]
    findings += [*judge_drops(activity.drops), *judge_backlog(activity.backlog)]
    if connection.is_registered and activity.is_daemon_off:
        findings.insert(0, warn(*daemon_warning(name)))
    elif connection.is_registered:
        findings[:0] = _judge_registered(target, connection, activity, capture)
    elif not is_installed:
        findings.append(ok("Not installed."))
    else:
        # Shells and git hooks are extras, but an agent that is not connected is seldom meant.
        finding = warn if target.kind == "client" else ok
        findings.append(finding("Not connected.", f"Run `hardwon setup {name} --apply`."))
    facts: dict[str, Fact] = {
        "installed": is_installed,
        "registered": connection.is_registered,
        "trusted": connection.is_trusted,
        "last_event": activity.last_at,
        "drops": len(activity.drops),
        "backlog": activity.backlog,
    }
    return Check(name, target.title, tuple(findings), facts, is_idle=not connection.is_registered)


def _finding(problem: Problem) -> Finding:
    has_failed = problem.is_fatal and not problem.is_waiting
    return Finding("fail" if has_failed else "warn", problem.detail, problem.remedy, problem.is_waiting)


def _judge_registered(
    target: Target, connection: Connection, activity: HookActivity, capture: CaptureHealth
) -> list[Finding]:
    if target.kind == "server":
        return [] if connection.problems else [ok("Its MCP server is registered, and `sync` reads its sessions.")]
    return judge_hook_activity(target.kind, activity, capture) if _would_report(connection) else []
