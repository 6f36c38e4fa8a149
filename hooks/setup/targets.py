"""What `hardwon setup` can connect."""

from contextlib import suppress
from importlib import import_module

from hardwon.engine.api.setup import CLIENT_NAMES
from hardwon.engine.base.errors import HardwonError
from hardwon.hooks.setup import cline, cursor, git, shells
from hardwon.hooks.setup.target import Target

# Each client has a module of its name here.
CLIENTS: dict[str, Target] = {name: import_module(f"{__package__}.{name}").TARGET for name in CLIENT_NAMES}
AGENTS: dict[str, Target] = {**CLIENTS, "cline": cline.TARGET, "cursor": cursor.TARGET}
TARGETS: dict[str, Target] = {**AGENTS, **shells.TARGETS, "git": git.TARGET}


def is_connected(root: str, *names: str) -> bool:
    """Say whether a session in the folder `root` would run the hook, under any of the named clients or of all."""
    for name in names or CLIENTS:
        with suppress(HardwonError):
            found = CLIENTS[name].connection(root)
            if found.is_registered and not any(problem.is_fatal for problem in found.problems):
                return True
    return False
