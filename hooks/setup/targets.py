"""What `hardwon setup` can connect."""

from hardwon.hooks.setup import claude
from hardwon.hooks.setup.shells import TARGETS as SHELL_TARGETS
from hardwon.hooks.setup.target import Target

TARGETS: dict[str, Target] = {
    "claude": claude.TARGET,
    **SHELL_TARGETS,
}
