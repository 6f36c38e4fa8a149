"""A plan as the person reads it: what goes, what changes, and what is out of reach."""

from dataclasses import dataclass

from hardwon.engine.base.text import Span
from hardwon.engine.forget.clones import find_copies, find_published
from hardwon.engine.forget.plan import ForgetPlan, values_for_rules
from hardwon.engine.forget.selectors import ByValue, Selector
from hardwon.engine.privacy.masking import rewrite_event
from hardwon.engine.store.admitted import AdmittedEvent
from hardwon.engine.store.damaged_stores import damaged_store_folders
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store
from hardwon.engine.sync.transcript_files import files_of

_CONTEXT = 40


@dataclass(frozen=True, slots=True)
class Item:
    # `erase`, `mask` or `change`.
    action: str
    kind: str
    id: str
    # One line that shows it, and the parts of that line which matched.
    text: str
    matches: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class Preview:
    items: tuple[Item, ...]
    # What a forget cannot touch, and where each such copy is.
    elsewhere: tuple[tuple[str, tuple[str, ...]], ...]
    # How many agent sessions were already given something that is erased.
    sessions_told: int
    # Worktrees whose own path holds the value, so that nothing more is captured there.
    stopping: tuple[str, ...]
    leaves_rule: bool

    def is_idle(self, plan: ForgetPlan) -> bool:
        """Whether going ahead would change nothing."""
        return plan.is_empty and not (self.items or self.leaves_rule)


def preview(store: Store, plan: ForgetPlan) -> Preview:
    selector, erased = plan.selector, plan.erased_ids

    def item(kind: str, memory: str, texts: list[str], *, keeps: str = "mask") -> Item:
        return Item("erase" if memory in erased else keeps, kind, memory, *_excerpt(selector, texts))

    items = [item(old.kind, old.id, _texts(old)) for old, _ in plan.events.values()]
    for note, (old, _) in plan.notes.items():
        items.append(item("note", note, [old.headline, old.body, *old.tags, *old.paths, *old.triggers, *old.commands]))
    items += [item("item", work, [title]) for work, (title, _) in plan.work.items()]
    items += [item("chain", c.id, [c.command], keeps="change") for c in plan.chains.values() if c.status]
    items += [item("recall", recall, text.split("\n")[2:]) for recall, (_, text, _) in plan.recalls.items()]
    for (note, revision), new in plan.versions.items():
        items.append(Item("mask" if new else "erase", "version", note, f"version {revision} of a note that stays"))
    with store.reading() as db:
        for note in sorted(plan.unlinked):
            headline = db.execute("SELECT content ->> 'headline' FROM notes WHERE id = ?", (note,)).get
            items.append(Item("change", "note", note, f"loses a link: {headline}"))
        roots = dict(rows(db, "SELECT seq, root FROM worktrees WHERE repository != ''"))
    names = {old for (table, _, column), (old, _) in plan.names.items() if column in ("root", "remote")}
    items += [Item("mask", "project", "", *_excerpt(selector, [name])) for name in sorted(names)]
    stopping = {roots[seq] for table, seq, _ in plan.names if table == "worktrees" and seq in roots}
    copies = find_copies(store, plan)
    for copy in copies:
        items += [Item("erase", "clone", "", f"Hardwon's copy of the store {copy.name}")] if copy.has_clone else []
        items += [Item("erase", "store", "", f"the declaration of {copy.name}, {copy.url}")] if copy.is_dropped else []
    if plan.discards_damaged_stores:
        items += [
            Item("erase", "damaged store", "", f"all of {folder}") for folder in damaged_store_folders(store.home)
        ]
    shared = {
        "the histories of shared stores": tuple(copy.remote_line for copy in copies if copy.history),
        "notes published in your repositories": find_published(store, plan),
    }
    return Preview(
        items=tuple(items),
        elsewhere=(*((what, places) for what, places in shared.items() if places), *_elsewhere(store, plan, roots)),
        sessions_told=len({session for session, _, _ in plan.recalls.values()}),
        stopping=tuple(sorted(stopping)) if isinstance(selector, ByValue) else (),
        leaves_rule=bool(values_for_rules(plan)),
    )


def _texts(event: AdmittedEvent) -> list[str]:
    texts = [event.command or event.headline or event.path or event.body]

    def note(text: str) -> str:
        texts.append(text)
        return text

    rewrite_event(event, note)
    return texts


def _excerpt(selector: Selector, texts: list[str]) -> tuple[str, tuple[Span, ...]]:
    """Return the text around the first match, or the start of the first text if nothing matches."""
    text, spans = next(((text, found) for text in texts if (found := selector.find(text))), (texts[0], []))
    first, last = spans[0] if spans else (0, 3 * _CONTEXT)
    start = max(first - _CONTEXT, text.rfind("\n", 0, first) + 1)
    end = min(last + _CONTEXT, len(text), (text + "\n").find("\n", last) if spans else len(text), start + 400)
    lead = "…" if start and text[start - 1] != "\n" else ""
    shift = len(lead) - start
    shown = lead + text[start:end].replace("\n", " ").replace("\t", " ")
    shown += "…" if text[end : end + 1] not in ("", "\n") else ""
    return shown, tuple((a + shift, min(b, end) + shift) for a, b in spans if start <= a < end)


def _elsewhere(store: Store, plan: ForgetPlan, roots: dict[int, str]) -> tuple[tuple[str, tuple[str, ...]], ...]:
    events = [old for old, _ in plan.events.values()]
    sessions = {event.session for event in events} | {session for session, _, _ in plan.recalls.values()}
    repositories = sorted({roots[event.worktree] for event in events if event.worktree in roots})
    transcripts = files_of(sessions - {""}, repositories)
    try:
        with open(store.home.config_file, encoding="utf-8", errors="replace") as file:
            config = (
                [store.home.config_file]
                if isinstance(plan.selector, ByValue) and plan.selector.find(file.read())
                else []
            )
    except OSError:
        config = []
    return (
        ("the agents' prompt histories and databases", ()),
        ("the agents' own transcripts" + (", these and perhaps others" if transcripts else ""), tuple(transcripts)),
        ("your files, git history and its remotes", tuple(repositories)),
        *([("your own settings", tuple(config))] if config else []),
        ("exports, backups, file system snapshots and your shell's history", ()),
    )
