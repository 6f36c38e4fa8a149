"""What `hardwon setup` can connect."""

from hardwon.hooks.setup.clients import CLIENTS
from hardwon.hooks.setup.git import TARGET as GIT_TARGET
from hardwon.hooks.setup.shells import TARGETS as SHELL_TARGETS
from hardwon.hooks.setup.target import Target

TARGETS: dict[str, Target] = {
    **CLIENTS,
    **SHELL_TARGETS,
    "git": GIT_TARGET,
}
