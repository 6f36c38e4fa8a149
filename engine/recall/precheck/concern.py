"""One thing that `precheck` has to say."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Concern:
    kind: Literal["undoes_fix", "open_chain", "churn"]
    path: str
    # A sentence that follows the path.
    message: str
    chain: str | None = None
    # The chain's error, or else its command.
    error: str = ""

    @property
    def level(self) -> str:
        """A note never stops a commit."""
        return "note" if self.kind == "churn" else "warning"
