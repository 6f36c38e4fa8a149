"""Brings the store up to date with a project's own sources. A step is loaded only if it has something to do."""

from collections.abc import Callable

from hardwon.engine.base.errors import HardwonError, StoreError
from hardwon.engine.base.tally import Progress, Tally
from hardwon.engine.clients.registry import ALL_CLIENTS
from hardwon.engine.git.place import Place, locate
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.sharing.folder import has_or_had_notes
from hardwon.engine.store.store import Store
from hardwon.engine.store.word_index import index_new_events, repair_index
from hardwon.engine.sync.inputs import StepInputs, derived_inputs, history_inputs, session_inputs
from hardwon.engine.sync.sources import SOURCES

# As a source, it stands for every client.
SESSIONS = "sessions"


def sync(
    store: Store,
    place: Place,
    progress: Progress | None = None,
    *,
    source: str | None = None,
    sessions: bool = True,
    begin: Callable[[str], None] | None = None,
    dry_run: bool = False,
    rebuild: bool = False,
    actor: str = "person",
) -> Tally:
    """Read what is new in this project's sources. `rebuild` reads all of it, and derives its chains anew.

    `begin` is called with the name of each step, and `progress` how far that step is. The error of a `source`
    that was asked for is raised; otherwise it is tallied, and the other sources are still read.
    """
    tally, report, begin = Tally(), progress or (lambda done, total: None), begin or (lambda step: None)
    if rebuild and not dry_run:
        repair_index(store)
    # A caller may have held its place since before the last commit.
    gate = Gate(store.home, locate(place.root) if place.commit_mark else place)
    wants_github = gate.settings["sources.github"]
    if source == "github" and not wants_github:
        raise HardwonError("GitHub is off. `hardwon config set sources.github true` turns it on.")
    wanted = {"github": wants_github} | dict.fromkeys(ALL_CLIENTS, False) | {SESSIONS: sessions}
    finished: list[tuple[StepInputs, dict[str, int]]] = []
    for name in [source] if source else [name for name in (SESSIONS, *SOURCES) if wanted.get(name, True)]:
        clients = [client for client in ALL_CLIENTS if name in (client, SESSIONS)]
        begin(clients[0] if clients else name)
        try:
            inputs = session_inputs(store, gate, clients) if clients else history_inputs(store, gate, name)
            if inputs and not rebuild and (skipped := inputs.skipped_last_time()) is not None:
                tally.skipped.update(skipped)
                continue
            if clients:
                from hardwon.engine.jobs.session_sync import read_sessions

                skipped = read_sessions(store, place, clients, tally, report, dry_run=dry_run, again=rebuild)
            else:
                from hardwon.engine.jobs.history_sync import read_source

                read_source(store, place, name, tally, report, dry_run=dry_run, again=rebuild)
                skipped = {}
            finished += [(inputs, skipped)] if inputs else []
        except HardwonError as error:
            if source or isinstance(error, StoreError):
                raise
            tally.failed[name] = str(error)
    if source in (None, "docs") and has_or_had_notes(store, place):
        from hardwon.engine.sharing.repository import read_repository

        read_repository(store, place, tally, dry_run=dry_run)
    if not dry_run:
        _derive(store, gate, rebuild, actor)
        for inputs, skipped in finished:
            inputs.save(skipped)
        begin("index")
        index_new_events(store)
    return tally


def _derive(store: Store, gate: Gate, rebuild: bool, actor: str) -> None:
    if not rebuild and derived_inputs(store, gate).skipped_last_time() is not None:
        return
    from hardwon.engine.chains.rebuild import rebuild_outdated_chains
    from hardwon.engine.jobs.deriving import derive, derive_anew

    if rebuild:
        derive_anew(store, gate.place, actor)
        return
    # The chains say which files are among the inputs.
    rebuild_outdated_chains(store)
    inputs = derived_inputs(store, gate)
    if derive(store, gate.place):
        inputs.save({})
