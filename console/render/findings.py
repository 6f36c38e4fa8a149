"""What an import found, and what is left for the person to do after a first run."""

from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text

from hardwon.console.render.blocks import Block, Line, Prose
from hardwon.console.render.text import inline
from hardwon.engine.base.text import counted

if TYPE_CHECKING:
    from hardwon.engine.api.past_sessions import Discovery, Findings

_TITLE_CELLS = 20


class FindingGroup(NamedTuple):
    view: str
    title: str
    meaning: str
    discoveries: "tuple[Discovery, ...]"


def finding_groups(findings: "Findings") -> list[FindingGroup]:
    """Return those that are not empty."""
    slips, reverted, notes = findings.slips, findings.reverted, findings.candidates
    groups = (
        FindingGroup("recipes", counted(len(slips), "recurring slip"), "agents now hear what works first", slips),
        FindingGroup(
            "chains", counted(len(reverted), "reverted fix"), "the change is no longer in your files", reverted
        ),
        FindingGroup(
            "review", f"{counted(len(notes), 'note')} to review", "no agent sees one until you accept it", notes
        ),
    )
    return [group for group in groups if group.discoveries]


def findings_summary(findings: "Findings", open_key: str, hide_key: str) -> list[Block]:
    """Return a line for the import, and one for the first of each group."""
    groups = finding_groups(findings)
    stored = f"Imported {counted(findings.sessions, 'session')} in {counted(findings.projects, 'project')}."
    keys = f" {open_key} lists these; {hide_key} hides them." if groups else f" {hide_key} hides this."
    firsts = (
        Text.assemble("  ", (group.title.ljust(_TITLE_CELLS), "accent"), inline(group.discoveries[0].text))
        for group in groups
    )
    return [Prose(stored, "strong", "✓ ", "good", keys), *map(Line, firsts)]


def approval_steps(waiting: tuple[tuple[str, str], ...]) -> list[Block]:
    """Take each waiting client's title, with the step that the person must take."""
    return [Prose(f"{title} is waiting for you. {step}", "", "◦ ", "warning") for title, step in waiting]
