"""Secrets that a command line feeds to a program's input, or writes to a file that is named for one."""

from collections.abc import Iterator

from hardwon.engine.base.patterns import pattern
from hardwon.engine.privacy.secrets.names import threshold_of
from hardwon.engine.privacy.secrets.passage import Passage, Span
from hardwon.engine.privacy.secrets.values import ANY, MIXED, is_secret
from hardwon.engine.privacy.secrets.words import Word, words_after

# Where one of these reads its input, that input is a secret.
_READER = pattern(
    r"--(?:password|passphrase|token|secret)-(?:stdin|fd)|--with-(?:token|api-key)|-pass(?:in)? stdin"
    r"|\bsudo(?: -\w{1,20}+){0,4}? -[a-z]?S"
    r"|(?<![/\w])(?:chpasswd|passwd|smbpasswd|htpasswd|vncpasswd|kinit|cryptsetup)\b"
    r"|\bsecrets?(?::| )(?:create|set|put|versions add)\b|\bsecret-tool store|\bpass insert|\bkeyring set"
)
_READER_HINTS = ("pass", "-with-", "sudo", "secret", "token", "kinit", "cryptsetup", "keyring")
# These may be given other things too.
_LIKELY_READERS = ("login", "base64", " su ", "gpg", "vault", "env add", "kubeseal", "sasl")
_HERE_DOCUMENT = pattern(r"""<<-? ?["']?(\w{1,40}+)""")
_PIPED_STRING = pattern(r"""(?i)["']([^"'\n]{1,200}+)["'] ?\| ?convertto-securestring""")
_MAX_LINES = 4


def find_in_input(passage: Passage) -> Iterator[Span]:
    for program in passage.words & {"echo", "printf", "yes"}:
        done = 0
        for at in passage.places_of(program):
            if at >= done:
                words, done = words_after(passage.text, at + len(program))
                yield from _find_in_echo(passage, words, done)
    if "convertto-securestring" in passage.words:
        yield from (found.span(1) for found in _PIPED_STRING.finditer(passage.text) if is_secret(found[1], ANY))
    at = 0
    while (at := passage.text.find("<<", at)) >= 0:
        yield from _find_in_here_text(passage, at)
        at += 3


def _find_in_echo(passage: Passage, words: list[Word], end: int) -> Iterator[Span]:
    signs = [index for index, word in enumerate(words) if word.text.startswith(">")]
    rest = passage.text[end : end + 300].replace("\\\n", " ").lstrip(" \t")
    if signs:
        target = "".join(word.text for word in words[signs[0] : signs[0] + 2]).lstrip(">")
        threshold, words = _threshold_of_file(target), words[: signs[0]]
    elif rest.startswith("|") and not rest.startswith("||"):
        threshold = _threshold_of_reader(rest[1:].lstrip().partition("\n")[0].partition("&&")[0].partition(";")[0])
    else:
        return
    for word in words if threshold else ():
        if not word.text.startswith(("-", "%")):
            yield from _find_in_word(
                word, threshold if len(words) < 4 else max(threshold, MIXED), has_users="chpasswd" in rest
            )


def _find_in_here_text(passage: Passage, at: int) -> Iterator[Span]:
    threshold = _threshold_of_reader(passage.line_before(at))
    has_users = "chpasswd" in passage.line_before(at)
    if threshold and passage.text.startswith("<<<", at):
        start = at + 3 + passage.text.startswith(" ", at + 3)
        for word in words_after(f" {passage.line_after(start)}", 0)[0][:1]:
            yield from _find_in_word(Word(word.text, start + word.start - 1), threshold, has_users=has_users)
    elif threshold and (opening := _HERE_DOCUMENT.match(passage.line_after(at))) and len(passage.line_after(at)) < 100:
        for _, (start, line) in zip(range(_MAX_LINES), passage.lines_below(at), strict=False):
            if line.strip() == opening[1] or " " in line:
                break
            yield from _find_in_word(Word(line, start), threshold, has_users=has_users)


def _find_in_word(word: Word, threshold: int, *, has_users: bool) -> Iterator[Span]:
    """A word may hold several lines, as when `passwd` asks twice."""
    start = word.start
    for line in word.text.replace("\\n", "\n\n").split("\n"):
        part = Word(line, start)
        start += len(line) + 1
        if has_users or (":" in line and line.partition(":")[0].isalpha() and "://" not in line):
            part = part.after(":")
        elif "=" in line.rstrip("=") and line.partition("=")[0].isidentifier():
            part = part.after("=")
        if " " not in part.text or threshold == ANY:
            yield from part.spans_if_secret(threshold)


def _threshold_of_reader(command: str) -> int:
    if any(hint in command for hint in _READER_HINTS) and _READER.search(command):
        return ANY
    if "tee " in command:
        return _threshold_of_file(command.partition("tee ")[2].removeprefix("-a ").partition(" ")[0])
    is_decoded = "base64" in command and (" -d" in command or " --decode" in command or " -D" in command)
    if is_decoded:
        return _threshold_of_file(command.rpartition(">")[2].strip()) if ">" in command else 0
    return MIXED if any(reader in f" {command}" for reader in _LIKELY_READERS) else 0


def _threshold_of_file(path: str) -> int:
    name = path.strip("\"'").rpartition("/")[2].removesuffix(".txt")
    if name.startswith(".env") or name.endswith(".env") or "/secrets/" in f"/{path}":
        return MIXED
    return MIXED if threshold_of(name[:80]) in (ANY, MIXED) or name.endswith(".key") else 0
