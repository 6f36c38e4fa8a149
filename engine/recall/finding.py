"""What the past has to say about a failure."""

from __future__ import annotations

from hardwon.engine.base.chains import Chain, ChainError, Fix


class Finding:
    """What the past has to say about a failure.

    `reason` is what matched: the `error`, only a `test`'s name, a `rule`, or only the `execution`.
    """

    def __init__(self, reason: str, chain: Chain, error: ChainError | None, fix: Fix | None) -> None:
        self.reason = reason
        self.chain = chain
        self.error = error
        self.fix = fix
        self.first_at = error.first_at if error else chain.marks[0].at
        # The events of each attempt that the error outlived, oldest first.
        self.tried: list[list[int]] = []
        self.flaky_at: int | None = None
