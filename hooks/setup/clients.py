"""The agent clients that setup can connect."""

from hardwon.engine.base.errors import HardwonError
from hardwon.hooks.setup import claude, codex, gemini, kimi, pi
from hardwon.hooks.setup.target import Target

CLIENTS: dict[str, Target] = {
    "claude": claude.TARGET,
    "codex": codex.TARGET,
    "gemini": gemini.TARGET,
    "kimi": kimi.TARGET,
    "pi": pi.TARGET,
}


def is_connected(root: str, *names: str) -> bool:
    """Say whether a session in the folder `root` would run the hook, under any of the named clients or of all."""
    for name in names or CLIENTS:
        try:
            found = CLIENTS[name].connection(root)
        except HardwonError:
            continue
        if found.is_registered and not any(problem.is_fatal for problem in found.problems):
            return True
    return False
