"""Drafts a lesson from a chain, for the person to finish."""

from hardwon.engine.base.drafts import MAX_LABELS, Draft
from hardwon.engine.base.text import one_line
from hardwon.engine.memories.records import ChainHistory, FileChange


def draft_lesson(history: ChainHistory) -> Draft:
    """A chain shows what happened but not why, so the cause is only what the failure passed after."""
    chain, fix = history.chain, history.chain.fix
    symptom = chain.errors[0] if chain.errors else "no readable error"
    tried = [_changes(s.files, s.commands) for s in history.steps if s.role == "fail" and (s.files or s.commands)]
    fix_text = _changes(fix.files, fix.commands) if fix else ""
    draft = Draft(
        headline=one_line(f"{one_line(symptom, 110)}: passed after {fix_text}" if fix_text else symptom, 200),
        kind="lesson",
        paths=tuple(dict.fromkeys([*(f.path for f in fix.files), *chain.paths] if fix else chain.paths))[:MAX_LABELS],
        evidence=(chain.id,),
    )
    return draft.with_lesson(
        approach=f"It still failed after {'; '.join(tried[-5:])}." if tried else f"Ran `{chain.command}`.",
        symptom=f"`{chain.command}` failed with {symptom}",
        cause=f"Not recorded; it passed after {fix_text}." if fix_text else "Not known; no fix was seen.",
        retry_when=f"After a change to {' or '.join(draft.paths[:3]) or 'the environment'}.",
    )


def _changes(files: tuple[FileChange, ...], commands: tuple[str, ...]) -> str:
    edits = [f"a change to {', '.join(change.path for change in files[:3])}"] if files else []
    return " and ".join([*(f"`{one_line(command, 80)}`" for command in commands[:2]), *edits])
