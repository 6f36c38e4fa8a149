"""Reviews what is staged against the project's chains and its history."""

from contextlib import suppress

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import SHORT_ID, counted, one_line, plain
from hardwon.engine.git.place import Place
from hardwon.engine.git.plumbing import GitError
from hardwon.engine.git.runner import run_git
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.recall.precheck.churn import churned_files
from hardwon.engine.recall.precheck.open_chains import unsolved_chains
from hardwon.engine.recall.precheck.staged import Concern, Staged
from hardwon.engine.recall.precheck.undone_fixes import undone_fixes
from hardwon.engine.search.quoting import framed
from hardwon.engine.store.store import Store

_MAX_SHOWN = 8


def review_staged(store: Store, caller: Caller) -> list[Concern]:
    """Return the warnings, the gravest first, and then the notes."""
    if not caller.place.repository:
        raise HardwonError(f"{caller.place.root} is not in a git repository. Run this in one.")
    # Agents commit too, and read what a commit prints. So a chain that is withheld from them says nothing here.
    reader, gate, staged = caller.as_agent(), Gate(store.home, caller.place), Staged(caller.place.root)
    found = list(undone_fixes(store, reader, staged))
    said = {(concern.path, concern.chain) for concern in found}
    found += [c for c in unsolved_chains(store, reader, staged) if (c.path, c.chain) not in said]
    # A partial clone may lack the trees of older commits.
    with suppress(GitError):
        found += churned_files(staged)
    return [concern for concern in found if not gate.is_path_denied(concern.path)]


def stops_commit(concerns: list[Concern]) -> bool:
    """Whether a strict check would refuse."""
    return any(concern.level == "warning" for concern in concerns)


def is_strict(place: Place) -> bool:
    """Whether the repository's settings ask that a warning stop the commit."""
    return run_git(place.root, "config", "--bool", "hardwon.strict") == "true\n"


def format_concerns(concerns: list[Concern], caller: Caller) -> str:
    """Return a few lines for each concern. Files that have the same one share its lines."""
    paths: dict[tuple[str, str, str | None], list[Concern]] = {}
    for concern in concerns:
        paths.setdefault((concern.level, concern.message, concern.chain), []).append(concern)
    lines = []
    for (level, message, chain), same in list(paths.items())[:_MAX_SHOWN]:
        others = f" (like {counted(len(same) - 1, 'other file')})" if same[1:] else ""
        lines.append(one_line(plain(f"{level}: {same[0].path}{others} {message}."), 400))
        lines += [f"  {one_line(plain(same[0].error), 160)}"] if same[0].error else []
        lines += [f"  hardwon show {chain[:SHORT_ID]}"] if chain else []
    if len(paths) > _MAX_SHOWN:
        lines.append(f"And {len(paths) - _MAX_SHOWN:,} more. `hardwon precheck --json` lists all.")
    return framed("\n".join(lines)) if caller.is_agent else "\n".join(lines)
