"""Every check: the engine's own, and one for each thing that `setup` can connect."""

from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.clients.daemons import daemon_warning
from hardwon.engine.health.capture import CaptureHealth, HookActivity, judge_backlog, judge_drops, judge_hook_activity
from hardwon.engine.health.check import Check, Fact, Finding, ok, warn
from hardwon.engine.health.engine_checks import Depth, EngineChecks, run_check
from hardwon.engine.health.readonly import ReadOnlyStore
from hardwon.hooks.setup.target import Connection, Target
from hardwon.hooks.setup.targets import TARGETS


def examine(store: ReadOnlyStore, caller: Caller, depth: Depth, *, targets: bool = True) -> Iterator[Check]:
    """Yield each check as it is done. Nothing is created or changed."""
    with closing(store):
        examination = EngineChecks(store, caller)
        for name, target in TARGETS.items() if targets else ():
            yield run_check(name, target.title, partial(_check_target, name, examination.capture, caller.place.root))
        yield from examination.opening
        yield from examination.rest(depth)


def hears_shell(root: str) -> bool:
    """Say whether any shell would report a command that is run in the folder `root`."""
    for target in TARGETS.values():
        with suppress(HardwonError):
            if target.kind == "shell" and _would_report(target.connection(root)):
                return True
    return False


def _would_report(connection: Connection) -> bool:
    is_broken = any(problem.is_fatal for problem in connection.problems)
    return connection.is_registered and connection.is_trusted is not False and not is_broken


def _check_target(name: str, capture: CaptureHealth, root: str) -> Check:
    target = TARGETS[name]
    connection, traffic, is_installed = target.connection(root), capture.traffic(name), target.is_installed()
    findings = [Finding("fail" if p.is_fatal else "warn", p.detail, p.remedy) for p in connection.problems]
    findings += [*judge_drops(traffic.drops), *judge_backlog(traffic.backlog)]
    if connection.is_registered and traffic.is_daemon_off:
        findings.insert(0, warn(*daemon_warning(name)))
    elif connection.is_registered:
        findings[:0] = _standing(target, connection, traffic, capture)
    elif not is_installed:
        findings.append(ok("Not installed."))
    else:
        # Shells and git hooks are extras, but an agent that is not connected is seldom meant.
        is_meant = target.kind != "client"
        findings.append((ok if is_meant else warn)("Not connected.", f"Run `hardwon setup {name} --apply`."))
    facts: dict[str, Fact] = {
        "installed": is_installed,
        "registered": connection.is_registered,
        "trusted": connection.is_trusted,
        "last_event": traffic.last_at,
        "drops": len(traffic.drops),
        "backlog": traffic.backlog,
    }
    return Check(name, target.title, tuple(findings), facts, is_idle=not connection.is_registered)


def _standing(target: Target, connection: Connection, traffic: HookActivity, capture: CaptureHealth) -> list[Finding]:
    if connection.is_trusted is False and not connection.problems:
        return [warn("Registered, but not trusted, so its hooks do not run.", target.next_step)]
    return judge_hook_activity(target.kind, traffic, capture) if _would_report(connection) else []
