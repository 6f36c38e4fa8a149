"""Chooses the finders that a passage calls for. Each hint costs a fraction of the finder that it guards."""

from collections.abc import Iterator

from hardwon.engine.privacy.secrets import literals, pairs, prose, records, tables
from hardwon.engine.privacy.secrets.arguments import find_in_arguments
from hardwon.engine.privacy.secrets.encoded import find_encoded
from hardwon.engine.privacy.secrets.formats import find_in_formats
from hardwon.engine.privacy.secrets.headers import find_in_headers
from hardwon.engine.privacy.secrets.issuers import find_issued_keys, long_runs
from hardwon.engine.privacy.secrets.kubernetes import find_in_manifests
from hardwon.engine.privacy.secrets.literals import find_in_calls
from hardwon.engine.privacy.secrets.names import Name, find_names
from hardwon.engine.privacy.secrets.nearby import find_near
from hardwon.engine.privacy.secrets.outputs import find_in_output
from hardwon.engine.privacy.secrets.passage import Passage, Span
from hardwon.engine.privacy.secrets.programs import PRINTERS, USAGES
from hardwon.engine.privacy.secrets.prose import find_logins
from hardwon.engine.privacy.secrets.sql import find_in_sql
from hardwon.engine.privacy.secrets.stdin import find_in_input
from hardwon.engine.privacy.secrets.urls import find_in_urls
from hardwon.engine.privacy.secrets.values import RANDOM

_LOGIN_CALLS = (
    *("auth(", "auth=(", "auth = (", "credential(", "credentials(", "login(", "signin(", "authenticate(", "connect("),
    *("connection(", "bind(", "bind_s(", "jwt.", "hmac", "fernet(", "crypt(", "hashpw(", "sequelize(", "pdo("),
    *("mysqli(", "credentials.", "auth.basic("),
)
# Words about accounts and encryption. A password near one is taken for what it looks like.
_ACCOUNT_WORDS = frozenset(
    "user username admin root login logon account -u --user --encrypt --decrypt encrypt decrypt unlock sudo ssh "
    "keystore.load keychain send wifi".split()
)
_USER_FLAGS = (" -u", " --user", " -l ", " login ", " -t ", " -k ")


def find_secrets(passage: Passage) -> list[Span]:
    names = find_names(passage)
    spans = [
        *_find_by_shape(passage),
        *(_find_by_names(passage, names) if names else ()),
        *_find_by_syntax(passage),
        *_find_in_commands(passage, has_names=bool(names)),
    ]
    # The finders know where a value ends, so the last resort waits for the pass in which they find no more.
    return spans or list(_find_near_cues(passage, names))


def _find_by_shape(passage: Passage) -> Iterator[Span]:
    if runs := long_runs(passage):
        yield from find_issued_keys(passage, runs)
        if any(len(run) >= 40 and not run.islower() for run in runs):
            yield from find_encoded(passage, find_secrets)


def _find_by_names(passage: Passage, names: list[Name]) -> Iterator[Span]:
    finders = (
        pairs.value_after_sign,
        pairs.value_after_flag,
        records.value_in_record,
        literals.literal_after_name,
        tables.value_in_row,
        prose.value_in_sentence,
    )
    done = 0
    for name in names:
        if name.start >= done:
            for finder in finders:
                if span := finder(passage, name):
                    yield span
                    done = span[1]
                    break
    yield from tables.find_in_columns(passage, names)


def _find_by_syntax(passage: Passage) -> Iterator[Span]:
    if ("@" in passage.text and ":" in passage.text) or passage.holds("hooks.", "/webhook", "?code=", "&code="):
        yield from find_in_urls(passage)
    if passage.holds("authorization", "bearer ", "basic ", "cookie"):
        yield from find_in_headers(passage)
    if passage.holds("identified ", "insert into"):
        yield from find_in_sql(passage)
    if passage.holds("data:", 'data":'):
        yield from find_in_manifests(passage)
    if passage.holds(*_LOGIN_CALLS):
        yield from find_in_calls(passage)
    yield from find_in_formats(passage)
    if passage.holds("log in", "login", "logged in", "sign in", "signed in"):
        yield from find_logins(passage)
    if passage.holds("mnemonic", "phrase", "wallet seed", "seed words", "recovery words", "backup words"):
        yield from prose.find_seed_phrases(passage)


def _find_in_commands(passage: Passage, *, has_names: bool) -> Iterator[Span]:
    programs = [word for word in passage.words & USAGES.keys() if _may_be_used(passage, word)]
    if programs or passage.holds(*_USER_FLAGS):
        yield from find_in_arguments(passage, programs)
    if passage.holds("<<", "securestring") or (passage.holds("echo", "printf", "yes ") and passage.holds("|", ">")):
        yield from find_in_input(passage)
    if passage.command or (not passage.is_source and (has_names or not passage.words.isdisjoint(PRINTERS))):
        yield from find_in_output(passage, find_secrets)


def _find_near_cues(passage: Passage, names: list[Name]) -> Iterator[Span]:
    cues = passage.words & _ACCOUNT_WORDS
    if names or cues:
        yield from find_near(passage, [name.start for name in names if name.threshold != RANDOM], takes_keys=True)
        yield from find_near(passage, sorted(at for cue in cues for at in passage.places_of(cue)), takes_keys=False)


def _may_be_used(passage: Passage, program: str) -> bool:
    return any(passage.words.issuperset(subcommand) for subcommand, _ in USAGES[program])
