"""Keeps quoted text from passing for the tags that frame it: our own, and those of the clients."""

from unicodedata import normalize

from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.text import plain

# The words that clients and models name their frames with. `</div>` in a diff ends none, and stays as it is.
_FRAME_WORDS = frozenset(
    "hardwon system reminder hook context untrusted tool function functions result results output response invoke "
    "instruction instructions user assistant human developer message command stdout stderr notification prompt "
    "antml mcp memory skill environment permissions task turn im bash error".split()
)
_UNSEEN = r"\u00ad\u034f\u061c\u180e\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\ufeff"
_GAP = rf"[\s{_UNSEEN}]{{0,200}}+"
_TAG = pattern(
    rf"[<＜﹤](?={_GAP}(?:(?P<closes>[/／|]){_GAP})?+(?P<name>[\w:.\s{_UNSEEN}\u2010-\u2015\uff0d-]{{1,200}}+))"
)
_UNSEEN_RUN = pattern(rf"[{_UNSEEN}]++")
_NAME_BREAK = pattern(r"(?:_|[^\w.])++")
_OWN_NAME = pattern(r"(?i)(hardwon)-(recall)")


def without_frame_tags(text: str) -> str:
    """Put a look-alike for the `<` of each tag that could end or forge a frame, in any letter case or spacing."""
    text = plain(text)
    if "<" in text or not text.isascii():
        text = _TAG.sub(lambda tag: "‹" if _is_frame(tag["name"], closes=bool(tag["closes"])) else tag[0], text)
    # Our own name would also end the frame for the gate, when this text comes back in a transcript.
    return _OWN_NAME.sub(lambda name: f"{name[1]} {name[2]}", text) if "-recall" in text.lower() else text


def _is_frame(name: str, *, closes: bool) -> bool:
    if not name.isascii():
        name = normalize("NFKC", _UNSEEN_RUN.sub("", name))
    name = name.lower()
    if closes:
        words = _NAME_BREAK.split(name.rstrip("."))[:3]
        return "_" in name or not _FRAME_WORDS.isdisjoint(words) or "".join(name.split()).startswith("hardwon")
    # `a < result` is a comparison and `List<User>` a type, so an opening tag needs a role's name or a long one.
    words = _NAME_BREAK.split("".join(name.split()[:1]))
    is_frame_name = len(words) > 1 or name.strip() in ("system", "assistant", "human")
    return is_frame_name and _FRAME_WORDS.issuperset(word for word in words if word != "recall")
