"""Judges a value by its look. The less its setting says, the higher the threshold that a value must clear."""

from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.text import MASK

# The thresholds. Whatever is no placeholder, as after `DB_PASSWORD=`.
ANY = 1
# What has digits or symbols among its letters and is no name, as after "the password is".
MIXED = 2
# What nobody could pronounce, as after `session=`.
RANDOM = 3
# The same, unless it could be a hash or a UUID, as after `"key":`.
NO_HASH = 4

# What stands where a secret would: constants, types, states and stand-ins.
_NO_VALUE = frozenset(
    "true false null none nil undefined yes no on off ok n/a na nan empty blank unset not set default auto "
    "str string text bytes int integer number bool boolean char varchar any object dict list map unknown optional "
    "required invalid valid missing incorrect wrong correct present absent found weak strong short long mismatch "
    "expired revoked denied failed failure error success enabled disabled changed unchanged updated skipped "
    "hidden masked redacted filtered removed omitted sensitive encrypted hashed plain plaintext prompt ask stdin "
    "env file keyring vault always never include omit same-origin inherit read write bearer basic oauth jwt "
    "password passwd pass pwd pw passphrase secret secrets token key apikey credentials value user username "
    "changeme change-me change_me changeit todo tbd fixme foo bar test example dummy fake placeholder "
    "uuid json jsonb bytea blob citext bigint binary nvarchar varbinary nullable files compat systemd sss ldap "
    "x-oauth-basic x-access-token on_create".split()
)
_STAND_IN_WORDS = frozenset("your yours placeholder redacted replace replaceme insert here dummy fake mock".split())
_SECRET_WORDS = frozenset(
    "password passwd pass pwd pw passphrase secret secrets token key apikey credential credentials creds".split()
)
# A phrase with one of these is a message or a label, and no passphrase.
SENTENCE_WORDS = frozenset(
    "the an is are was were be been must should can cannot may will does do did has have not no to of for from in on "
    "at by with without or and if when as that this it its you your we please enter required invalid missing too "
    "least characters new confirm forgot reset incorrect wrong flag option argument parameter requires expected "
    "options instead only also but then so de du la le der die das ist".split()
)

_JOINERS = dict.fromkeys(map(ord, "_./"))

_WORD = pattern(r"[A-Z][a-z]{2,}+|(?<![^\W_])[a-z]{2,}+|(?<![^\W_])[A-Z]{2,}+(?![^\W_])")
_UNSPEAKABLE = pattern(r"^[^aeiouy]{3,}$|[^aeiouy]{5}|q[^ul]|[jvxz][^aeiouyspct]|[^aeiouy][jxz]|^[a-f]{1,2}$")
_TEMPLATE = pattern(
    r"\$[{(\[]|[#%]\{|\{[{%]|\{[\w.\[\]'\"()!:]*+\}|^<.*>$|^<[\w .-]++$|^<%|^\[[A-Za-z _-]++\]$|^\([a-z ]++\)?$"
    r"|^%(?:[sdvqr]|\(\w++\)s|\w++%)$|^(?:__\w+__|@\w++@)$|^(?:ENC[\[(]|![A-Za-z]++$)|\*{3}|[xX]{5}|\.{3}|…|•"
    # Colours and regular expressions.
    r"|^#(?:[\da-f]{6}|[\dA-F]{6})$|\[\^|\[[^\]]{0,9}(?:a-z|A-Z|0-9)|\\[dws][*+{\]]|\(\?[:<=!]"
)
_LOCATION = pattern(
    r"(?:~|\.\.?|[A-Za-z]:)[/\\]|/[a-z.][a-z\d_.-]*+(?:/|$)|/[A-Z][a-z]++/|[a-z][\w+.-]{0,20}+://|arn:|(?:env|file|fd):"
    r"|@?[\w./-]+\.(?:txt|json|ya?ml|pem|key|crt|pub|p12|jks|env|toml|conf|xml|md|log|[jt]sx?|py|go|rs|rb|java|sh|html"
    r"|png|jpg|pdf|csv|gz|zip|sql|css|php|cs|enc|gpg|pfx|tf|lock|db)(?::\d++)*+$"
    # An entry in a secret manager, and an account on a blockchain.
    r"|(?:vault|ssm|secretref|keyvaultref|secretsmanager|keyring):|@Microsoft\.KeyVault|projects/[\w-]++/secrets/"
    r"|[\w-]++:latest(?:,|$)|[a-z]++(?:[_-][a-z]++)++:\d{1,3}(?:,|$)|0x[\da-fA-F]{40}$"
)
# What says something about a value: a version, a column's type, validation rules, a database's `Key (id)=(7)`.
_DESCRIPTION = pattern(
    r"[\^~<>=v]{0,2}+\d{1,3}\.\d{1,3}\.[\dx]{1,3}(?:-[a-z]++[.\d]*+)?$|[\^~<>=]{1,2}+\d++\.[\dx]++$|workspace:"
    r"|(?i:n?(?:var)?(?:char2?|binary)|string)\(\d++\)?$|\(?[\w, ]++\)=\("
    r"|(?:required|nullable|sometimes|omitempty|bail|string)[|,][a-z]|(?:min|max):\d++(?:[|,]|$)"
)
_IDENTIFIERS = pattern(r"[*&!@]?[A-Za-z_$][\w$]*+(?:(?:\??\.|->|::)[A-Za-z_]\w*+)*+")
# Algorithms, encodings and types have digits among their letters too.
_STANDARD = pattern(
    r"(?i)(?:argon2|pbkdf2|sha-?(?:1|3|256|384|512)|md5|base(?:32|58|64)|b64|oauth2|auth0|utf-?(?:8|16)|latin-?1|x\.?509"
    r"|(?:aes|rsa|[hrep]s)-?(?:128|256|384|512|2048|4096)|ed(?:25519|448)|pkcs#?\d\d?|rfc-?\d{3,4}|ipv[46]|uuidv?\d"
    r"|(?:int|float)(?:8|16|32|64)|k8s|i18n|ec2|e2e|2fa|1password|keepass2|python3|v\d(?:\.\d)?$)(?!\d)"
)
_NOT_A_PASSWORD = pattern(
    r"v?\d[\d.,:/TZ+-]*+(?:-?[a-zA-Z%]{1,10})?$|(?:\d++[dhms])++$|0x[\da-f]{1,16}$"  # Amounts, dates, addresses
    r"|[\^~<>=]++\d|[A-Z]{1,5}-?\d[\d-]{0,10}$|#\d++$"  # Versions, error codes, tickets
    r"|[a-z\d_.+-]++@(?:[a-z\d-]++\.)++[a-z]++$|(?:[a-z_.-]++|[A-Z_]++)=[^=]"  # E-mail addresses, settings
    r"|@?[a-z][\w.-]*+/[a-z][a-z\d_./@-]*+$"  # Paths, packages
    r"|(?:[a-z]++\d{0,2}+|\d++)(?:[_.:/-]++(?:[a-z]++\d{0,2}+|\d{1,2}+))++$"  # Names such as db-creds-v2
    r"|[A-Z][A-Z\d]*+(?:_[A-Z\d]++)++$|[Tt]est[A-Z_][A-Za-z_]{3}|\d\.\d++\.\d"  # Constants, tests, versions
    r"|[a-z]++(?:[.-][a-z]++)++[.-](?:\d00|(?=[a-f]*+\d)[\da-f]{6,10})$"  # Design tokens, generated names
    r"|[A-Za-z\d]{1,30}(?:Key|Token)(?:Types?)?$"  # Classes
    r"|(?:[A-Z][a-z]{2}[2-4]|[A-Z][a-z]{2,}+){1,8}[A-Z][a-z]{2,}+$"  # Web3Auth, but not two words around any digit
    r"|[A-Z]{2,6}+(?:-(?:[A-Z]{2,6}+|\d{1,5}+[A-Za-z]?)){1,2}$"  # Standards such as PCI-DSS-4
    r"|\d{4}-\d\d-\d\d|%[A-Za-z]\W"  # Dated names, formats
)
_WORD_AND_NUMBER = pattern(r"(?:[A-Z][a-z]{2,}+[_-]?){1,3}(?:\d{3,}+[a-zA-Z]{0,4}|\d\d[a-z]{1,4})")
_JUMBLE = pattern(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z](?![a-z]{2}))")
_HASH = pattern(
    r"(?:[\w.-]{0,40}[-:_])?(?:[\da-f]{12,}+|[\da-fA-F]{8}-[\da-fA-F-]{27})$|[\dA-F]{16}$|sha\d++[-:]|SHA256:"
)


def is_secret(value: str, threshold: int) -> bool:
    value = value[:256]
    if not value or (threshold != ANY and is_plain_word(value)):
        return False
    if is_placeholder(value) or _LOCATION.match(value) or _DESCRIPTION.match(value):
        return False
    if " " in value:
        return _is_passphrase(value) if threshold == ANY else threshold == MIXED and _is_mixed_phrase(value)
    if threshold == ANY:
        return len(value) > 3 if value.isdigit() else any(map(str.isalnum, value))
    if threshold == MIXED:
        return _is_mixed(value)
    return len(value) >= 16 and _is_generated(value) and not (threshold == NO_HASH and _HASH.match(value))


def is_plain_word(word: str) -> bool:
    """Whether a word is too short or too plain for any threshold but the lowest. Most are, so this runs first."""
    return len(word) < 6 or (len(word) < 16 and word.isalpha() and (word[1:].islower() or word.isupper()))


def is_placeholder(value: str) -> bool:
    """Whether a value only stands for a secret: a variable, a template, an example or what is masked already."""
    if value.lower() in _NO_VALUE or MASK in value or _TEMPLATE.search(value):
        return True
    if value[0] == "$":
        return _is_variable(value[1:].removeprefix("env:").lstrip("$"))
    words = split_words(value)
    if not _STAND_IN_WORDS.isdisjoint(words) and not looks_random(value):
        return True
    # `DB_PASSWORD` and `userToken` name a secret, but `SuperSecretPassword` is one.
    is_header = value.lower().startswith("x-")
    is_identifier = is_header or (value.translate(_JOINERS).isalpha() and len(words) > 1)
    return is_identifier and not _SECRET_WORDS.isdisjoint(words) and words[0] not in ("super", "top", "my", "very")


def is_expression(value: str) -> bool:
    """Whether an unquoted value reads as code: a call, an index or an attribute."""
    found = _IDENTIFIERS.match(value[:256])
    if found is None:
        return value[:1] in ("(", "[", "{") and not _is_generated(value[1:256])
    head, rest = found[0], value[found.end() :]
    parts = head.replace("->", ".").replace("::", ".").split(".")
    # A generated password may hold a dot or a bracket too, but no name comes before it.
    words = split_words(parts[0])
    starts_with_name = not _is_mixed(parts[0]) and (parts[0].islower() or all(len(word) > 2 for word in words))
    if rest:
        return rest in ("(", "()") or (rest[0] in "([<" and starts_with_name and not _is_generated(rest[1:256]))
    return len(parts) > 1 and starts_with_name and not _is_generated(parts[-1])


def looks_like_password(value: str) -> bool:
    """Whether a value is made as password rules demand: of capitals, small letters, and digits or symbols."""
    has_classes = all(any(map(test, value)) for test in (str.isupper, str.islower, str.isdigit))
    has_symbol = any(char in value for char in "!@#$%^&*") and "/" not in value
    return 8 <= len(value) <= 40 and has_classes and (has_symbol or _WORD_AND_NUMBER.fullmatch(value) is not None)


def looks_random(value: str) -> bool:
    if len(value) < 12 or any(char in value for char in " ([") or value.startswith(("/", "./", "~/", "http")):
        return False
    # Names are made of words that can be spoken, and keys are not.
    words = _WORD.findall(value[:80] if any(char.islower() for char in value) else value[:80].lower())
    spoken = sum(len(word) for word in words if not _UNSPEAKABLE.search(word.lower()))
    return any(char.isalpha() for char in value) and spoken < 0.62 * sum(map(str.isalnum, value[:80]))


def split_words(name: str) -> list[str]:
    """Return the lowered words of a name in any style: `db.rootPassword2` gives db, root and password."""
    letters = []
    for before, char, after in zip(f" {name}", name, f"{name[1:]} ", strict=False):
        starts_word = char.isupper() and (before.islower() or (before.isupper() and after.islower()))
        letters.append(f" {char}" if starts_word else char if char.isalpha() else " ")
    return "".join(letters).lower().split()


def _is_variable(name: str) -> bool:
    """`$TOKEN`, `$db_pass` and `$apiKey` are variables, but `$uper5ecret` is a password."""
    name = name.partition("/")[0].replace("->", "_").replace("-", "_").replace(".", "_").replace(":", "_")
    if not name.isidentifier():
        return len(name) < 2 or "[" in name
    if name.isupper() or not _SECRET_WORDS.isdisjoint(split_words(name)):
        return True
    words = split_words(name)
    is_spoken = len(words) < 2 or not any(len(word) < 2 or _UNSPEAKABLE.search(word) for word in words[1:])
    return is_spoken and not any(map(str.isdigit, name[:-1]))


def _is_passphrase(value: str) -> bool:
    words = [word.strip(".,:!?").lower() for word in value.split()]
    is_message = not SENTENCE_WORDS.isdisjoint(words) or not _NO_VALUE.isdisjoint(words)
    return _is_mixed_phrase(value) or not (is_message or value.endswith((":", " ", ".", "?")))


def _is_mixed_phrase(value: str) -> bool:
    words = value.split()
    return len(words) < 5 and SENTENCE_WORDS.isdisjoint(value.lower().split()) and any(map(_is_mixed, words))


def _is_mixed(value: str) -> bool:
    if value.isdigit():
        return len(value) > 15
    if len(value) < 6 or _NOT_A_PASSWORD.match(value) or not any(map(str.isalpha, value)):
        return False
    rest = _STANDARD.sub("", value)
    has_symbol = any(char in rest.strip("*?!@&#") for char in "!@#$%^&*+~")
    return any(map(str.isdigit, rest)) or has_symbol or _has_erratic_case(rest) or _is_generated(value)


def _has_erratic_case(value: str) -> bool:
    """The capitals of a name each start a word, and those of a generated password fall anywhere."""
    words = split_words(value) if value.isalpha() and len(value) >= 10 else []
    return len(words) > 2 and (len(value) / len(words) < 3.2 or sum(map(str.isupper, value)) > 0.4 * len(value))


def _is_generated(value: str) -> bool:
    # A key in base64 may start with a slash, and a generated password may hold a bracket.
    value = value.lstrip("/").replace("(", "").replace("[", "")
    if _NOT_A_PASSWORD.match(value) or not looks_random(value):
        return False
    # Numbers and abbreviations cannot be pronounced either, but they stand apart, and a key jumbles them.
    return len(_JUMBLE.findall(value)) > 2 or (len(value) > 15 and value.isalpha() and value.isupper())
