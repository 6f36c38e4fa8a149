"""Masks what is no credential by its shape, yet identifies a person, a machine or a network. Lines stay in place."""

import ipaddress
import os
import platform
import re
from collections.abc import Callable
from functools import cache

from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.text import MASK
from hardwon.engine.privacy.secrets.values import looks_random

_EMAIL = pattern(r"(?<![\w.%+-])([\w.%+-]{1,64}+)@((?:[\w-]{1,63}+\.)+([^\W\d_]{2,24}+))(?![\w(-])")
_NOBODY = frozenset("user you your me name username email someone test foo admin noreply no-reply".split())
# What follows the last dot in `logo@2x.png` or `getty@tty1.service`.
_ENDINGS = frozenset(
    "png jpg jpeg gif webp svg js mjs ts tsx css json yaml yml toml lock patch tgz gz zip txt html service socket "
    "timer target".split()
)
_HOME = pattern(
    r"(?:(?<![\w.~}>)-])(?:/mnt/[a-z]|/[a-z]|/var|/usr|/export)?/(?:home|Users)/|(?i:\b[a-z]:[\\/]{1,4}users[\\/]{1,4}))"
    r"(\w[\w.@-]{0,63}(?<!\.))|(?<![\w.~}>)/-])(?:/root(?=/\w)|~[a-z][\w-]{1,31}(?=/))"
)
# Accounts that every CI runner, container or manual has.
_ANYONE = frozenset(
    "user username you yourname me name runner runneradmin circleci node app appuser vscode nonroot linuxbrew shared "
    "public default".split()
)
_UUID = pattern(r"(?i)(?<![0-9a-f])[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?![0-9a-f])")
_HOST = pattern(r"(?i)(?<![\w.-])(?:\*?\.)?(?:[a-z0-9][\w-]{0,62}+\.)+[a-z][a-z0-9]{1,23}+(?![\w(])")
_INSIDE = frozenset("internal intranet intra corp lan localdomain".split())
_PRIVATE_ENDINGS = (*(f".{name}" for name in (*_INSIDE, "local", "private", "consul")), ".home.arpa", ".ts.net")
_PUBLIC_ENDINGS = frozenset("com net org io dev co cloud app ai tech edu gov uk de fr eu us jp cn example".split())
_EVERYWHERE = frozenset(
    "host.docker.internal gateway.docker.internal host.containers.internal metadata.google.internal cluster.local "
    "svc.cluster.local kubernetes.default.svc.cluster.local localhost.localdomain".split()
)
# How a dotted name starts when it is code or a file: `threading.local`, `com.acme.internal`, `settings.local`.
_CODE = frozenset(
    "self this cls threading _thread gevent werkzeug asgiref time env settings config conf vars values compose "
    "docker-compose dockerfile makefile claude rc jail package pkg options opts com org net io java javax jdk sun "
    "kotlin kotlinx scala android androidx".split()
)
_IPV4 = pattern(r"(?<![\d.])(?<!\w[^\W_])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)(?:/\d{1,2}\b)?")
_IPV6 = pattern(r"(?i)(?<![\w:])f[cde][0-9a-f]{2}(?::[0-9a-f]{0,4}){2,7}(?:/\d{1,3}\b)?")
_RANGES = "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 169.254.0.0/16 100.64.0.0/10 fc00::/7 fd00::/8 fe80::/10".split()
_NETWORKS = [ipaddress.ip_network(block) for block in _RANGES]
_VERSION = pattern(r"(?i)(?:\bversion:? |\bv|==)$")
_PUBLIC_KEY = pattern(r"(?:ssh-(?:rsa|ed25519|dss)|ecdsa-sha2-\w+)[ \t]+AAAA[\w+/=]{20,}+")
_KEY_EDGE = pattern(r"-----BEGIN [A-Z0-9 ]{0,30}(?:KEY|CERTIFICATE)(?: BLOCK)?-----(?=\s+[\w+/=]{16})")
_RUN = pattern(r"(?a)(?<![\w+/-])[\w+/-]{24,}+={0,2}")
_DIGEST = pattern(r"(?i)(?:sha\d{1,3}[-:]|h1:|https?://\S*)$")
_SECRET_IN_PROSE = pattern(
    r"(?i)((?:(?<![a-z])(?:pass(?:word|phrase|code)|secret|token|credentials?)|(?:api|access|signing|secret)[ _-]?key)"
    r"(?: (?:for|of|to|on)(?: [\w.-]{1,30}){1,3}?)?(?: is| was|:)?(?: now)? [`'\"]?)([^\s`'\"]{8,200}(?<![.,;:)]))"
)
_STANDARD = pattern(r"(?i)\b(?:(?:argon|pbkdf|sha|base|oauth|utf|aes|[hre]s|ed|rfc|x)-?\d+[a-z]{0,3}|\d{1,4}-[a-z]+)\b")


def mask_emails(text: str) -> str:
    def is_address(found: re.Match[str]) -> bool:
        name, domain, ending = (part.lower() for part in found.groups())
        is_example = name in _NOBODY and domain.startswith("example.")
        return not (name == "git" or is_example or ending in _ENDINGS or re.match(r"v?\d+\.\d", domain))

    return _masked(_EMAIL, text, is_address) if "@" in text else text


def mask_homes(text: str) -> str:
    text = _masked(_HOME, text, lambda found: (found[1] or "").lower() not in _ANYONE)
    own = os.path.expanduser("~").rstrip(os.sep)
    return re.sub(re.escape(own) + r"(?![\w-])", MASK, text) if own.count(os.sep) > 1 and own in text else text


def mask_uuids(text: str) -> str:
    return _masked(_UUID, text, lambda found: len(set(found[0].lower())) > 2)


def mask_hosts(text: str) -> str:
    text = _masked(_HOST, text, _is_internal)
    own = _own_name()
    return re.sub(rf"(?<![\w-]){re.escape(own)}(?![\w-])", MASK, text) if own and own in text else text


def mask_addresses(text: str) -> str:
    return _masked(_IPV6, _masked(_IPV4, text, _is_private), _is_private)


def mask_keys(text: str) -> str:
    """Mask public keys, a secret that a sentence gives away, and whatever is long and random but no hash."""
    text = _KEY_EDGE.sub(MASK, _PUBLIC_KEY.sub(MASK, text))
    text = _SECRET_IN_PROSE.sub(lambda found: found[1] + MASK if _is_secret_value(found[2]) else found[0], text)
    return _masked(_RUN, text, _is_key)


def _masked(shape: re.Pattern[str], text: str, is_identifying: Callable[[re.Match[str]], bool]) -> str:
    return shape.sub(lambda found: MASK if is_identifying(found) else found[0], text)


def _before(found: re.Match[str], length: int) -> str:
    return found.string[max(0, found.start() - length) : found.start()]


@cache
def _own_name() -> str:
    # A machine called `ubuntu` or `debian` must not hold back every note about one.
    name = platform.node().partition(".")[0]
    return name if len(name) > 5 and not name.isalpha() else ""


def _is_internal(found: re.Match[str]) -> bool:
    host = found[0].lower().lstrip("*.")
    labels = host.split(".")
    is_inside = host.endswith(_PRIVATE_ENDINGS) or (
        len(labels) > 2 and labels[-1] in _PUBLIC_ENDINGS and not _INSIDE.isdisjoint(labels[:-1])
    )
    if not is_inside or host in _EVERYWHERE:
        return False
    if _before(found, 2).endswith(("//", "@")) or re.match(r":\d", found.string[found.end() : found.end() + 2]):
        return True
    is_file = found[0].startswith(".") and labels[-1] == "local"
    return not (is_file or (labels[0] in _CODE and labels[-1] in ("local", "internal", "private") and _is_code(labels)))


def _is_code(labels: list[str]) -> bool:
    return _INSIDE.isdisjoint(labels[:-1]) and "cluster" not in labels


def _is_private(found: re.Match[str]) -> bool:
    # A whole range, or the address that every cloud gives its metadata, names no network.
    if found[0] in (*_RANGES, "169.254.169.254") or _VERSION.search(_before(found, 10)):
        return False
    try:
        address = ipaddress.ip_address(re.sub(r"(?<!:):$", "", found[0].partition("/")[0]))
    except ValueError:
        return False
    return any(address in network for network in _NETWORKS)


def _is_secret_value(value: str) -> bool:
    if value.startswith(("$", "<", "{", "/", "./", "~/", "http")) or "(" in value:
        return False
    value = _STANDARD.sub("", value)
    is_name = re.fullmatch(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[\w./-]+\.[a-z]{1,5}|v?[\d.:TZ-]+\w{0,2}", value)
    is_mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return not is_name and (is_mixed or (not value.islower() and looks_random(value)))


def _is_key(found: re.Match[str]) -> bool:
    run = found[0]
    if run.startswith(("sha1-", "sha256-", "sha384-", "sha512-")) or _DIGEST.search(_before(found, 200)):
        return False
    # A path or a name has a word or a number between its separators, and a key has a jumble.
    jumbles = [part for part in re.split(r"[/_+=-]", run) if len(re.findall(r"[a-z][A-Z]|\d[A-Za-z]", part)) > 1]
    jumble = "".join(part for part in jumbles if not re.fullmatch(r"[0-9a-f]+|[0-9A-F]+", part))
    return len(jumble) >= 18 and looks_random(jumble)
