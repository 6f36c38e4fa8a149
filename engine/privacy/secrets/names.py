"""Finds the names that promise a secret, and says how firmly each does."""

from functools import lru_cache

from hardwon.engine.privacy.secrets.passage import Passage
from hardwon.engine.privacy.secrets.values import ANY, MIXED, NO_HASH, RANDOM, split_words

# Every name of a secret holds one of these.
_STEMS = (
    *("pass", "pw", "secret", "token", "key", "cred", "auth", "sig", "salt", "pepper", "session", "sid", "cookie"),
    *("_pat", "psk", "pin", "jwt", "hmac", "mnemonic", "phrase", "senha", "contrase", "kennwort", "license"),
    *("_login", ".login"),
)
_MAX_NAME = 120
_PASSWORDS = tuple("password passwd passphrase passcode passwort kennwort senha contrasena mnemonic".split())
_SHORT_PASSWORDS = ("pass", "pwd", "pw", "psk")
_NO_PASSWORDS = frozenset(
    "bypass compass surpass overpass underpass trespass encompass oldpwd nopasswd askpass getpass minipass".split()
)
# A word after the noun that leaves it the noun: `TOKEN_PROD`, `client-key-data`, `secret_key_base`.
_VARIANTS = frozenset(
    "prod production staging stage dev test live local old new current previous primary secondary ro rw v b base "
    "value val data string str raw plain plaintext text hex encoded confirmation confirm".split()
)
# A last word which makes the name that of something about a secret.
ATTRIBUTES = frozenset(
    "file path dir url uri name names id ids arn ref count limit ttl type kind length len size header endpoint sock "
    "expiry expires expiration at usage policy hash digest field label prefix suffix pattern regex format version "
    "env var algorithm alg encoder method mode provider store manager service error message timeout lifetime "
    "rotation hint sha checksum fingerprint index address host port region user username email account class "
    "handler factory scope issuer audience test spec".split()
)
# A word before the noun that makes it a switch, a reference or a term of another field.
_NO_SECRET = frozenset(
    "is has use no ask show hide require requires allow enable skip with without min max num existing hashed "
    "weak wrong forgot invalid unexpected missing public pub publishable".split()
)
_OTHER_TOKENS = frozenset(
    "eos bos pad unk sep cls mask stop start end special next prev last first page continuation pagination sync "
    "cancel cancellation idempotency design color input output per lookahead peek bad unknown illegal expected "
    "resume fencing lock change".split()
)
_OTHER_KEYS = frozenset(
    "cache partition sort foreign unique composite row range hash shard routing idempotency object s lookup map "
    "dict group index dedup dedupe lock query storage message translation i hot short project issue item record "
    "socket topology label tag field column parameter host gpg site redis file path meta config state restore".split()
)
_OTHER_PASSES = frozenset(
    "first second third last single multi one two render compiler shader forward backward low high band all must "
    "should tests test lint check proxy fastcgi uwsgi grpc boarding optimization opt llvm".split()
)
_SECRET_KEYS = tuple(
    "api access secret private priv account auth signing sign encryption encrypt enc crypto master license licence "
    "subscription app application client consumer shared preshared admin service deploy hmac jwt aes unseal recovery "
    "write ingest function functions role webhook".split()
)
_FIRM_QUALIFIERS = frozenset(
    "api access auth client consumer jwt secret refresh bearer app session webhook admin".split()
)
_LOOSE_NOUNS = frozenset(
    "credential credentials creds cred auth masterauth basicauth pepper hmac passwords secrets".split()
)
_HINTS = frozenset(
    "sig signature salt session sessionid sessid phpsessid jsessionid sid cookie jwt license authorization".split()
)


class Name:
    def __init__(self, text: str, start: int, threshold: int) -> None:
        self.text = text
        self.start = start
        self.end = start + len(text)
        # The threshold for a value that is plainly assigned to it.
        self.threshold = threshold


def find_names(passage: Passage) -> list[Name]:
    text, places = f"{passage.names_only} ", set()
    for stem in _STEMS:
        end = 0
        while (at := text.find(stem, end)) >= 0:
            start, end = text.rfind(" ", 0, at) + 1, text.find(" ", at)
            if end - start <= _MAX_NAME:
                places.add((start, end))
    names = []
    for start, end in sorted(places):
        name = phrase = passage.text[start:end].rstrip(".")
        # Test runners print this word on every line.
        if name == "PASS" and not passage.text.startswith("=", end):
            continue
        # In "API key" and "pad token", the word before belongs to the name.
        if name.lower() in ("key", "token", "phrase") and passage.text[start - 1 : start] == " ":
            phrase = f"{text[max(0, start - 20) : start - 1].rpartition(' ')[2]} {name.lower()}"
        if threshold := threshold_of(phrase):
            names.append(Name(name, start, threshold))
    return names


@lru_cache(2000)
def threshold_of(name: str) -> int:
    """Return the threshold for a value under this name, or 0 if the name is no secret's."""
    words = split_words(name)
    while len(words) > 1 and words[-1] in _VARIANTS:
        words.pop()
    if not words:
        return 0
    noun, qualifier = words[-1], words[-2] if len(words) > 1 else ""
    is_variable = name.isupper()
    if noun in ATTRIBUTES:
        # Vault calls the password of a role its secret id.
        return RANDOM if (qualifier, noun) == ("secret", "id") else 0
    if qualifier in _NO_SECRET or "public" in words[-3:]:
        return MIXED if qualifier in ("with", "require", "use") else 0
    if noun.endswith(_PASSWORDS) or (noun == "phrase" and qualifier in ("pass", "seed", "recovery", "secret")):
        return 0 if noun in _NO_PASSWORDS else ANY
    if noun.endswith(_SHORT_PASSWORDS):
        if noun in _NO_PASSWORDS or qualifier in _OTHER_PASSES:
            return 0
        return ANY if is_variable or qualifier or noun not in ("pass", "pw") else MIXED
    if noun.endswith(("token", "secret")):
        qualifier = noun.removesuffix("token").removesuffix("secret") or qualifier
        if noun.endswith("token") and qualifier in _OTHER_TOKENS:
            return 0
        return ANY if (is_variable and qualifier) or qualifier in _FIRM_QUALIFIERS else MIXED
    if noun.endswith("key"):
        return _threshold_of_key(noun.removesuffix("key") or qualifier, words, is_variable=is_variable)
    return _threshold_of_rest(name, words)


def _threshold_of_key(qualifier: str, words: list[str], *, is_variable: bool) -> int:
    if qualifier in _OTHER_KEYS or not {"pub", "publishable"}.isdisjoint(words):
        return 0
    if qualifier.endswith(_SECRET_KEYS):
        return ANY if qualifier in ("api", "secret") else MIXED
    # Azure calls an account's secrets its primary and secondary keys.
    if qualifier in ("primary", "secondary") or not is_variable:
        return NO_HASH
    return MIXED if qualifier else RANDOM


def _threshold_of_rest(name: str, words: list[str]) -> int:
    noun, is_variable = words[-1], name.isupper()
    if noun in _LOOSE_NOUNS:
        return MIXED
    if noun == "pat" and len(words) > 1:
        # Elsewhere it is short for "pattern".
        return ANY if words[-2] in ("github", "gh", "gitlab", "git", "ado", "azure", "devops", "ext") else RANDOM
    if noun == "pin":
        return ANY if is_variable or not {"card", "user", "sim", "so", "admin"}.isdisjoint(words) else 0
    if noun in ("keys", "tokens"):
        return RANDOM if len(words) > 1 and words[-2] in _SECRET_KEYS else 0
    # Some services take a token in place of a user's name.
    if noun in _HINTS or (noun == "login" and len(words) > 1):
        return NO_HASH if noun in ("session", "signature") and not is_variable else RANDOM
    # The noun may come first, as in `PASSWORD_ADMIN` and `TOKEN_FOR_CI`.
    if is_variable and not {"password", "secret", "token", "pass", "api"}.isdisjoint(words[:-1]):
        return MIXED if "api" not in words or "key" in words else 0
    if words[:2] in (["pypi", "token"], ["github", "oauth"], ["gitlab", "token"]):
        return MIXED  # Package managers put the registry's name last.
    return MIXED if words[0] == "password" and len(words) == 2 and "." not in name else 0
