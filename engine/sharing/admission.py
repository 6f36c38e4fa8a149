"""Decides what a file from elsewhere may say, and to whom."""

from dataclasses import replace

from hardwon.engine.base.drafts import MAX_LABEL, Draft, Reach
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import Home
from hardwon.engine.git.place import Place
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.privacy.note_gate import admit_whole_note
from hardwon.engine.sharing.local_notes import NoteContent
from hardwon.engine.sharing.note_file import RefusedError
from hardwon.engine.sharing.remotes import ProjectsByRemote, as_remote, hidden_remote, remote_hash
from hardwon.engine.store.admitted import AdmittedDraft
from hardwon.engine.store.database import Database
from hardwon.engine.store.shared_stores import SharedStore


class Admission:
    """It serves one transaction, within which no forget can add a rule."""

    def __init__(self, db: Database, home: Home, source: SharedStore) -> None:
        self.projects = ProjectsByRemote(db)
        self._db, self._home, self._source = db, home, source
        self._gate = Gate(home, Place(""))
        self._gates: dict[tuple[int | None, ...], list[Gate]] = {}

    def admit(self, draft: Draft) -> NoteContent:
        """Return a draft as it may be stored, within the reach that its store may grant. Raises `RefusedError`."""
        source = self._source
        claimed = draft.reach or ("platform" if draft.platforms else "project")
        if source.project is not None:
            gated = self._gated(replace(draft, platforms=()), (source.project,))
            return NoteContent(gated, Reach(claimed, "project", (source.project,)))
        # As for any note, what it names narrows what it claims.
        recorded = claimed
        if draft.projects:
            recorded = "project"
        elif draft.platforms and claimed != "project":
            recorded = "platform"
        if recorded not in source.accepts:
            raise RefusedError(f"this store may not grant {recorded} reach")
        remotes = [self._remote(name) for name in draft.projects]
        remotes = [remote for remote in remotes if not source.only_projects or self._is_granted(remote)]
        if draft.projects and not remotes:
            raise RefusedError("this store may not reach the projects that it names")
        gated = self._gated(draft, tuple(self.projects.by_hash(remote_hash(remote)) for remote in remotes))
        scopes: set[int | str] = {self.projects.get_or_create(self._db, self._home, remote) for remote in remotes}
        if recorded == "platform":
            scopes = {name.casefold() for name in gated.platforms}
        if recorded != "general" and not scopes:
            raise RefusedError(f"it names no {recorded}, so it would reach nobody")
        return NoteContent(gated, Reach(claimed, recorded, tuple(scopes)))

    def _is_granted(self, remote: str) -> bool:
        return self.projects.is_among(self.projects.by_hash(remote_hash(remote)) or 0, self._source.only_projects)

    def _remote(self, name: str) -> str:
        remote = as_remote(name)
        is_plain = len(remote) <= MAX_LABEL and remote.isprintable() and self._gate.clean(remote) == remote
        return remote if is_plain else hidden_remote(remote, with_name=False)

    def _gated(self, draft: Draft, projects: tuple[int | None, ...]) -> AdmittedDraft:
        try:
            if projects not in self._gates:
                roots = self.projects.roots_of(*projects)
                self._gates[projects] = [Gate(self._home, Place(root)) for root in roots] or [self._gate]
        except HardwonError:
            raise RefusedError("the privacy policy of its project cannot be read") from None
        try:
            return admit_whole_note(self._gates[projects], draft)
        except HardwonError as error:
            # The remedy that follows is for whoever writes a note.
            cause = str(error).partition(". ")[0]
            raise RefusedError(cause[0].lower() + cause[1:]) from None
