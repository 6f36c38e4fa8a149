"""Takes the withheld lines of the working tree out of text that is no edit."""

from __future__ import annotations

from hardwon.engine.diffs.placeholders import placeholder
from hardwon.engine.privacy.quotations import quoted_texts
from hardwon.engine.privacy.withheld import WithheldLines, is_telling


def output_without_withheld(withheld: WithheldLines, output: str, as_of: int | None) -> str:
    """Replace the lines that quote a withheld one, as a traceback does. `as_of` is the time of an imported run."""
    lines = output.split("\n")
    quoted = [{withheld.fingerprint(text) for text in quoted_texts(line) if is_telling(text)} for line in lines]
    listed = withheld.among(set().union(*quoted), as_of=as_of)
    for at, fingerprints in enumerate(quoted):
        if found := listed & fingerprints:
            indent = len(lines[at]) - len(lines[at].lstrip())
            lines[at] = lines[at][:indent] + placeholder(min(found))
    return "\n".join(lines)


def without_forgotten(withheld: WithheldLines, text: str, *, is_diff: bool) -> str:
    """Replace the lines that `forget --regex` matched, which may since have been committed."""
    lines = [(line[:is_diff], line[is_diff:]) for line in text.split("\n")]
    fingerprints = [withheld.fingerprint(rest) for _, rest in lines]
    listed = withheld.forgotten_among(fingerprints)
    return "\n".join(
        mark + (placeholder(fingerprint) if fingerprint in listed else rest)
        for (mark, rest), fingerprint in zip(lines, fingerprints, strict=True)
    )
