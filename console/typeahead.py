"""Tells the keys that were typed for what is on screen from those typed before it took an unforeseen turn."""

from textual.message import Message


class Typeahead:
    def __init__(self) -> None:
        self._pressed_at = self._dropped_at = 0.0

    def handling(self, event: Message) -> None:
        """Note which key or click is being acted on."""
        self._pressed_at = event.time

    def drop(self) -> None:
        """Disown every key that is already waiting."""
        # A new message's stamp, since Textual's clock differs by platform.
        self._dropped_at = Message().time

    @property
    def is_dropped(self) -> bool:
        return self._pressed_at < self._dropped_at
