"""Whether the words of sessions are kept, and what the person has been told or asked about that."""

from hardwon.engine.api.handle import Subject
from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.home import Home
from hardwon.engine.base.settings import CONVERSATIONS, has_chosen, load_settings
from hardwon.engine.store.progress import position_of, set_position

__all__ = ["CONVERSATIONS", "Conversations", "are_words_kept", "is_consent_owed", "words_off_notice"]

_TOLD = "told of conversations"


def are_words_kept(home: Home) -> bool:
    return bool(load_settings(home)[CONVERSATIONS])


def is_consent_owed(home: Home) -> bool:
    """Whether the store is from a version that kept no words, and its person has yet to say if it should."""
    return not (are_words_kept(home) or has_chosen(home, CONVERSATIONS))


def words_off_notice(home: Home) -> str:
    """Return what to add to a search that found nothing, if words are not kept."""
    try:
        if are_words_kept(home):
            return ""
    except ConfigError:
        return ""  # The search itself reports that.
    return f"What is said in sessions is not kept. `hardwon config set {CONVERSATIONS} true` keeps it, for search too."


class Conversations(Subject):
    def take_first_notice(self) -> bool:
        """Return True once, and only if words are kept without the person having chosen so."""
        if has_chosen(self._store.home, CONVERSATIONS):
            return False
        with self._store.writing() as db:
            was_told = position_of(db, _TOLD)
            set_position(db, _TOLD, 1)
        return not was_told
