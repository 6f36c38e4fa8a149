"""What `hardwon setup` can connect."""

from hardwon.hooks.setup import claude
from hardwon.hooks.setup.target import Target

TARGETS: dict[str, Target] = {
    "claude": claude.TARGET,
}
