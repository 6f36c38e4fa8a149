"""Finds the person's own words in a prompt."""

from __future__ import annotations

from hardwon.engine.privacy.spans import drop_spans
from hardwon.engine.quick import pattern
from hardwon.engine.text import plain

# A request stands at the start or the end of a long prompt, and what lies between was pasted.
_HEAD, _TAIL = 2_000, 1_000
# Clients name their tags with a hyphen or an underscore. One that is never closed, as <branch-name>, is the person's.
_OPENING = pattern(r"<([a-z]{1,20}[-_][\w-]{1,40})(?: [^<>\n]{0,300})?>")
_AROUND_OWN_WORDS = ("command-args", "user_query")
_MOST_TAGS = 50
_MACHINE_MADE = (
    "<task-notification",
    "<teammate-message",
    "<notification",
    "<heartbeat",
    "[Request interrupted",
    "[SYSTEM NOTIFICATION",
    "This session is being continued from",
    "Caveat: The messages below",
    "Stop hook feedback:",
    "System: Please continue",
)


def own_words(prompt: str) -> str:
    """Return what the person wrote, without what a client inserted; "" for a prompt that a machine made."""
    text = drop_spans(prompt).strip()
    if text.startswith(_MACHINE_MADE):
        return ""
    text = _without_inserted(text).strip() if "</" in text else text
    if text.startswith(_MACHINE_MADE):
        return ""
    return plain(text if len(text) <= _HEAD + _TAIL else f"{text[:_HEAD]}\n{text[-_TAIL:]}")


def _without_inserted(text: str) -> str:
    kept, at = [], 0
    for _ in range(_MOST_TAGS):
        if not (tag := _OPENING.search(text, at)):
            break
        closing = f"</{tag[1]}>"
        end = text.find(closing, tag.end())
        if end < 0 or tag[0].startswith(_MACHINE_MADE):
            kept.append(text[at : tag.end()])
            at = tag.end()
        else:
            kept += [text[at : tag.start()], text[tag.end() : end] if tag[1] in _AROUND_OWN_WORDS else ""]
            at = end + len(closing)
    return " ".join([*kept, text[at:]])


def asks_what_is_open(words: str) -> bool:
    """Whether it ends in `***`, and that is neither the end of bold italics nor part of a mask."""
    last = words.rpartition("\n")[2]
    return last.endswith("***") and not last.endswith("****") and last.count("***") % 2 == 1
