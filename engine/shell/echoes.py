"""A status that a line prints for itself: `make; echo "rc=$?"`, or `make && echo PASS || echo FAIL`."""

from __future__ import annotations

_MAX_LINES = 2_000


class StatusEcho:
    """How the status of one `a && b` is printed. Its steps share this object."""

    def __init__(self, *, label: str | None = None) -> None:
        # What is printed before the number, or else what is printed on success and on failure.
        self.label = label
        self.on_success = self.on_failure = ""
        # No filter follows the `echo`, so a missing word was never printed.
        self.is_always_shown = True

    @property
    def wording(self) -> tuple[str | None, str, str]:
        return self.label, self.on_success, self.on_failure

    @property
    def is_one_sided(self) -> bool:
        """Whether only one of the two results is printed."""
        return bool(self.on_success) != bool(self.on_failure)

    def result_in(self, line: str) -> str | None:
        if self.label is None:
            return {self.on_success: "passed", self.on_failure: "failed"}.get(line.strip()) if line.strip() else None
        rest = line.removeprefix(self.label)
        digits = rest[: len(rest) - len(rest.lstrip("0123456789"))]
        if line.startswith(self.label) and 0 < len(digits) <= 3 and (self.label or digits == rest):
            return "failed" if int(digits) else "passed"
        return None

    def result_of_absence(self, output: str) -> str | None:
        """With a word for only one result, its absence tells the other."""
        if not (self.is_one_sided and self.is_always_shown) or (self.on_success or self.on_failure) in output:
            return None
        return "passed" if self.on_failure else "failed"


def read_echoes(echoes: list[StatusEcho], output: str) -> dict[StatusEcho, str]:
    """Return `passed` or `failed` for each echo that the output settles."""
    by_wording: dict[tuple[str | None, str, str], list[StatusEcho]] = {}
    for echo in dict.fromkeys(echoes):
        by_wording.setdefault(echo.wording, []).append(echo)
    lines = output.rstrip().split("\n")[-_MAX_LINES:] if echoes else []
    results: dict[StatusEcho, str] = {}
    for alike in list(by_wording.values())[:20]:
        first = alike[0]
        # A bare number could be anyone's, unless it is the very last line.
        is_bare = first.label is not None and not first.label.strip() and len(alike) == 1
        printed = [result for line in (lines[-1:] if is_bare else lines) if (result := first.result_in(line))]
        if not printed and (result := first.result_of_absence(output)):
            printed = [result] * len(alike)
        if len(alike) == 1:
            printed = printed[-1:]
        if len(printed) == len(alike):
            results.update(zip(alike, printed, strict=True))
    return results
