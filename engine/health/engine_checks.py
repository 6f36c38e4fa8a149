"""Runs the engine's checks, each of which must report whatever state the others' parts are in."""

from collections.abc import Callable, Iterator
from typing import Literal

import apsw

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import ConfigError, HardwonError, StoreBusyError
from hardwon.engine.base.text import one_line
from hardwon.engine.health import contents, indexes, storage
from hardwon.engine.health.capture import CaptureHealth
from hardwon.engine.health.check import Check, fail, finding_from_error, warn
from hardwon.engine.health.readonly import ReadOnlyStore
from hardwon.engine.health.repository import check_repository
from hardwon.engine.health.second_copy import check_second_copy
from hardwon.engine.privacy.gate import Gate

# `quick` costs the same whatever the store's size. `full` leaves nothing out, however long that takes.
Depth = Literal["quick", "usual", "full"]


class EngineChecks:
    def __init__(self, store: ReadOnlyStore, caller: Caller) -> None:
        self.store, self.caller = store, caller
        self._gate: Gate | None = None
        self._is_readable = False
        self.opening = [
            run_check("store", "Store", self._check_store),
            run_check("policy", "Policy", self._check_policy),
        ]
        is_on = self._is_readable and self.opening[0].state != "fail" and self.opening[1].state == "ok"
        self.capture = CaptureHealth(store.home, store if self._is_readable else None, caller, is_on=is_on)

    def _check_store(self) -> Check:
        check, self._is_readable = storage.check_store(self.store)
        return check

    def _check_policy(self) -> Check:
        try:
            self._gate = Gate(self.store.home, self.caller.place)
        except ConfigError as error:
            cause = finding_from_error(error, remedy="Mend that setting.")
            return Check("policy", "Policy", (fail(f"Nothing is captured here. {cause.detail}", cause.remedy),))
        return contents.check_policy(self.store, self.caller, self._gate)

    def rest(self, depth: Depth) -> Iterator[Check]:
        """Yield the checks that follow `opening`, the slowest last."""
        store, caller, settings = self.store, self.caller, self._gate.settings if self._gate else {}
        yield self.capture.check_drops()
        yield self.capture.check_backlog()
        yield run_check("disk", "Disk", lambda: storage.check_disk(store))
        full, cap = depth == "full", settings.get("retention.max_mb", 0)
        no_store = "" if self._is_readable else "store"
        no_policy = "" if self._gate else "policy"
        readable = None if no_store else store
        planned: list[tuple[str, str, str, Callable[[], Check]]] = [
            ("pending", "Pending notes", no_store, lambda: contents.check_pending(store, caller)),
            ("repository", "Repository", "", lambda: check_repository(readable, caller.place)),
            ("duplicates", "Duplicate notes", no_store or no_policy, lambda: contents.check_duplicates(store, caller)),
            ("sharing", "Sharing", no_store or no_policy, lambda: contents.check_sharing(store, caller)),
            ("brief", "Session brief", no_store or no_policy, lambda: contents.check_brief(store, caller)),
            (
                "embeddings",
                "Embedding model",
                no_policy,
                lambda: indexes.check_embeddings(store.home, settings, readable),
            ),
            ("chat", "Chat model", no_policy, lambda: indexes.check_chat(store.home, settings)),
            ("index", "Search index", no_store, lambda: indexes.check_index(store)),
            ("growth", "Growth", no_store or no_policy, lambda: storage.check_growth(store, caller, cap, full=full)),
            ("copy", "Second copy", no_store, lambda: check_second_copy(store)),
            ("integrity", "Integrity", no_store, lambda: storage.check_integrity(store, full=full)),
        ]
        for name, title, obstacle, run in planned[:1] if depth == "quick" else planned:
            if obstacle:
                yield Check(name, title, (warn("Not checked.", f"Mend the {obstacle} first."),), is_idle=True)
            else:
                yield run_check(name, title, run)


def run_check(name: str, title: str, run: Callable[[], Check]) -> Check:
    """A check that cannot be made has found something."""
    try:
        return run()
    except HardwonError as error:
        return Check(name, title, (finding_from_error(error, "warn" if isinstance(error, StoreBusyError) else "fail"),))
    except OSError as error:
        return Check(name, title, (fail(f"Cannot read {error.filename}: {error.strerror}.", "Mend its permissions."),))
    # Damaged rows fail in any way that their reader can.
    except (apsw.Error, ValueError, LookupError, TypeError, AttributeError) as error:
        detail = f"It could not be checked: {one_line(str(error), 120) or type(error).__name__}."
        return Check(name, title, (fail(detail, "If the integrity check passes, report this as a fault."),))
