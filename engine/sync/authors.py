"""Takes out of a message what says who wrote it."""

import re

_TRAILER = re.compile(r"(?im)^[ \t>*-]{0,8}(?:(?:[a-z]+-){1,3}by|co-?authors?|authors?|cc|reviewers?):.*\n?")
# Not `git@host:path`, a URL's user, `vite@5.0.0` or `logo@2x.png`.
_ADDRESS = re.compile(r"(?<![\w.+/:%-])(?!git@)[\w.+%\[\]-]{1,64}+@(?!\dx\.)(?:[\w-]{1,63}+\.){1,8}[A-Za-z]{2,24}\b")


def without_people(message: str) -> str:
    message = _TRAILER.sub("", message.replace("\r\n", "\n"))
    return (_ADDRESS.sub("<address>", message) if "@" in message else message).strip()
