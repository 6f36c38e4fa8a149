"""Tells what ties a note to a prompt: a trigger phrase, a path, a command, a tag or its own words."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from hardwon.engine.base.korean import without_particles
from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.scripts import clusters, is_hangul, is_southeast_asian
from hardwon.engine.base.terms import STOP_WORDS, is_stop_word, is_unspaced_script, letter_runs, query_terms, split_run
from hardwon.engine.recall.cues import cues_of

_PATH = pattern(r"[\w.@~+/\\-]+")
# Chinese and Japanese put no space around a file's name.
_ASCII_PATH = pattern(r"(?a)[\w.@~+/\\-]+")
_MAX_BODY = 1_500
_SHORT_PROMPT = 7
_OPENING, _LONG_WORD = 4, 8
ONE_WORD = "one word"
# Words that any request may hold, whatever it is about; then the commonest of some other languages.
_FILLER = (
    "actually add after again all already also always another anything back because before being better both "
    "bug call called can cannot case change changed check code come correct current currently different doing don done "
    "doesn didn isn won each else even ever every everything exist explain file find first fix follow get give going "
    "good happen have help here implement instead issue just keep know last let like line look made make may maybe "
    "mean might more most much must need never new next not nothing now off once one only other out over own please "
    "problem put question really remove right run same say see seem set show since some something still such sure take "
    "tell than thank them they thing think through too try two under update use used using very want way well "
    "while without work write wrong yes yet prefer avoid "
    "aber alle auch auf aus bei bitte das dass dem den der des die diese ein eine einen für hat ich immer ist kann "
    "kannst mit nach nicht nie noch nur oder sich sie sind und von warum was wenn werden wie wir wird zum zur "
    "avec cette comment dans des est être fait jamais les mais nous par pas peux plus pour pourquoi que qui sont "
    "sur toujours tout une vous como con del esta este hay las los más nunca para pero por puedes qué siempre sin "
    "una uma com não você che della non per sono het een niet van voor "
    "без был все всегда для если есть или как мне надо нет никогда нужно они под пожалуйста почему при так только "
    "через этот что это "
    "一个 不要 不能 为什 什么 使用 可以 如何 帮我 应该 怎么 我们 所有 时候 没有 这个 那个 需要 问题 一下 "
    "그리고 그냥 다시 모든 무엇 문제 사용 어떻게 이거 이것 절대 제발 항상 해줘 확인 "
    "अपने और करें करना करने करो किया कृपया कैसे क्या क्यों गया नहीं मुझे में रहा रही लिए सकते हमेशा हैं होता होना चाहिए"
)
# The same in Thai, whose pairs of characters are worked out when first needed.
_THAI_FILLER = (
    "การ ความ ต้อง ก่อน หลัง ทุกครั้ง เสมอ ห้าม ช่วย หน่อย ครับ อย่าง ทำไม อะไร อย่างไร ยังไง แล้ว ด้วย ของ และ หรือ เป็น "
    "จาก เพื่อ เมื่อ สำหรับ ไม่ได้ ให้ได้ ใช้งาน สามารถ ปัญหา แก้ไข ตอนนี้ เพิ่ม ทั้งหมด เรื่อง เกี่ยวกับ"
)


def _stem(word: str) -> str:
    """Fold a word's case and its commonest English endings."""
    word = word.casefold()
    if not word.isascii():
        return word
    if len(word) > 3 and word[-1] == "s" and word[-2] not in "sui":
        word = word[:-1]
    for ending in ("ing", "ed"):
        if word.endswith(ending) and len(word) - len(ending) > 2:
            word = word[: -len(ending)]
            word = word[:-1] if word[-1] == word[-2] and word[-1] not in "ls" else word
            break
    if len(word) > 3 and word[-1] == "e":
        word = word[:-1]
    return word[:-1] + "i" if len(word) > 2 and word[-1] == "y" else word


_IGNORED = {_stem(word) for word in (*STOP_WORDS, *_FILLER.split())}
# Words of any programmer's day. They add to a subject, and never make one.
_EVERYDAY = (
    "api app argument array branch build button class client column command comment commit config data default "
    "directory endpoint error event fail field flow folder form function handler hook input item job key list local "
    "message method model module name number object option output page parameter path project repo request response "
    "result return row script server service setting source state status step store string table task test text time "
    "total type user value variable version view"
)
_EVERYDAY_STEMS = set(map(_stem, _EVERYDAY.split()))


def _read_run(run: str) -> tuple[list[str], list[str], str]:
    """Return a run's words, their stems, and how it stands in a wording."""
    words = [run] if run.isascii() and run[1:].islower() else split_run(run)
    if len(words) > 1 and not is_unspaced_script(run):
        stems = [_stem(word) for word in words[1:]]
        return words[1:], stems, f"_{'_'.join(stems)}_"
    stems = [_stem(word) for word in words]
    if is_hangul(run) and is_stop_word(run):
        return words, stems, ""
    return words, stems, " ".join(map(without_particles, stems) if is_hangul(run) else stems)


_read = lru_cache(2000)(_read_run)


def _stems(text: str) -> list[str]:
    return [stem for run in letter_runs(text) for stem in _read(run)[1]]


def _stem_sequence(text: str) -> str:
    """Return the stems in order, those of a camelCase name as `_get_session_log_`, so that no phrase straddles it."""
    return " ".join(filter(None, [_read(run)[2] for run in letter_runs(text)]))


@cache
def _thai_filler() -> set[str]:
    return set(_stems(_THAI_FILLER))


def _is_distinctive(stem: str) -> bool:
    if is_southeast_asian(stem):
        # Two bare consonants are part of too many words.
        return len(stem) > 2 and len(clusters(stem)) == 2 and stem not in _thai_filler()
    if is_unspaced_script(stem):
        # Hiragana is mostly grammar.
        is_grammar = is_stop_word(stem) or any("\u3040" <= char <= "\u309f" for char in stem)
        return len(stem) == 2 and stem not in _IGNORED and not is_grammar
    return len(stem) > 2 and stem not in _IGNORED and not stem.isdigit()


def distinctive_words(text: str) -> list[str]:
    """Return the words of `text` that tell what it is about, as a query of the index takes them."""
    return [word for word in query_terms(text) if _is_distinctive(_stem(word))]


class PromptWords:
    """What one prompt says."""

    def __init__(self, text: str) -> None:
        # Each word as it was first written, by its stem.
        self.written: dict[str, str] = {}
        # The stems that tell something, each with a number for its place.
        self.distinctive: dict[str, int] = {}
        for number, run in enumerate(dict.fromkeys(letter_runs(text))):
            words, stems, _ = _read(run)
            for place, (word, stem) in enumerate(zip(words, stems, strict=True)):
                self.written.setdefault(stem, word)
                if _is_distinctive(stem):
                    # The parts of one name are one word, and so are pairs of characters that overlap.
                    word_in_run = place // (4 if is_southeast_asian(run) else 2) if is_unspaced_script(run) else 0
                    self.distinctive.setdefault(stem, number * 10_000 + word_in_run)
        self._words = f" {_stem_sequence(text)} "
        typed = _PATH.findall(text) + ([] if text.isascii() else _ASCII_PATH.findall(text))
        tokens = (token.replace("\\", "/").lstrip("@").removeprefix("./").rstrip(".") for token in typed)
        self._paths = {token for token in tokens if "/" in token or "." in token or token.endswith("file")}

    def signals(self, note: dict[str, Any], rare: set[str], is_topical: Callable[[str], bool]) -> list[str]:
        """Return the signals that call a note, or none. `rare` are the stems that few notes have."""
        cues, found = cues_of(note), []
        if any(path_matches(token, path) for token in self._paths for path in cues.paths):
            found.append("path")
        if self._said(note["triggers"], in_names=True):
            found.append("trigger")
        if self._said(list(cues.commands), in_names=False):
            found.append("command")
        tags = {stem for stems in self._said(note["tags"], in_names=False) for stem in stems}
        if how := self._how_words_agree(note, tags, rare, is_topical):
            found.append("words" if found else how)
        return found

    def _how_words_agree(
        self, note: dict[str, Any], tags: set[str], rare: set[str], is_topical: Callable[[str], bool]
    ) -> str:
        headline = self._shared(note["headline"]) | (tags & self.distinctive.keys())
        anywhere = headline | self._shared(note["body"][:_MAX_BODY])
        telling = {stem for stem in anywhere & rare if stem not in _EVERYDAY_STEMS}
        # The more a prompt says, the more it shares with any note by chance.
        need = 2 + (len(self.distinctive) > 14) + (len(self.distinctive) > 50)
        if self._count(headline) < need and len(self.distinctive) > _SHORT_PROMPT and self._count(telling) <= need:
            return ""
        if self._count(telling & headline) > 1 and self._count(headline) > need:
            return "words"
        telling = set(filter(is_topical, telling))
        if telling & headline and (self._count(headline) >= need or self._count(telling) > need):
            return "words"
        # Whoever gave a note a trigger has said which words are enough.
        is_enough = len(self.distinctive) <= _SHORT_PROMPT and not note["triggers"]
        # One such pair of characters is less than a word.
        if len(telling) == 1 and any(map(is_southeast_asian, telling)):
            return ""
        return ONE_WORD if is_enough and self._names_subject(note, telling) else ""

    def _names_subject(self, note: dict[str, Any], telling: set[str]) -> bool:
        """A headline's subject is in its first words, or else is a name, or a word too long to be said by chance."""
        words = [
            word for run in letter_runs(note["headline"]) for word in _read(run)[0] if _is_distinctive(_stem(word))
        ]
        subject = [
            word for at, word in enumerate(words) if at < _OPENING or len(word) >= _LONG_WORD or not word.islower()
        ]
        has_opening = len(words) > 1 and f" {_stem(words[0])} {_stem(words[1])} " in self._words
        return has_opening or not telling.isdisjoint([*map(_stem, subject), *_stems(" ".join(note["tags"]))])

    def _said(self, labels: list[str], *, in_names: bool) -> list[list[str]]:
        """Return the stems of each label that the prompt says. With `in_names`, a phrase may lie within one name."""
        found = []
        for label in labels:
            stems = _stems(label)
            forms = [f" {_stem_sequence(label)} ", f" {' '.join(stems)} ", f" _{'_'.join(stems)}_ "]
            if any(form in self._words for form in [*forms, *[forms[2].strip()] * (in_names and len(stems) > 1)]):
                found.append(stems)
        return found

    def _shared(self, text: str) -> set[str]:
        return self.distinctive.keys() & set(_stems(text))

    def _count(self, stems: set[str]) -> int:
        return len({self.distinctive[stem] for stem in stems})


def path_matches(token: str, path: str) -> bool:
    """Whether a path as someone typed it is a note's file, or lies in its folder or under its pattern."""
    token, path = token.strip("/").lower(), path.strip("/").lower()
    if "*" in path:
        start, end = path.partition("*")[0], path.rpartition("*")[2]
        return f"/{start}" in f"/{token}" and token.endswith(end) and len(start + end) > 1
    return bool(token) and (f"/{path}/" in f"/{token}/" or path.endswith(f"/{token}"))
