"""Formats in which only its position says that a value is a secret."""

from collections.abc import Iterator

from hardwon.engine.base.patterns import pattern
from hardwon.engine.privacy.secrets.passage import Passage, Span
from hardwon.engine.privacy.secrets.values import ANY, is_secret

_PGPASS = pattern(r"""(?<![^\s"'])[\w.*-]{1,200}+:(?:[56]432|\*):[\w*-]{1,63}+:[\w.*@-]{1,63}+:([^\s"']++)""")
_SHADOW = pattern(r"(?m)^[\w.-]{1,60}+:(\$(?:[156y]|2[aby]|apr1)\$[^\s:]{20,}+)")
_CI_MASK = pattern(r"""(?i)(?:::add-mask::|issecret=true;?\])([^\s"']++)""")
_PUTTY = pattern(r"Private-Lines: \d++\n([A-Za-z0-9+/=]{16,}+(?:\n[A-Za-z0-9+/=]++(?![^\n]))*+)")
_JSON_WEB_KEY = pattern(r'"(?:d|p|q|dp|dq|qi|k)": ?"([\w-]{22,}+)"')
# Directives of routers, SNMP agents and proxies.
_DIRECTIVE = pattern(
    r"(?m)^[ \t]{0,40}+(?:(?:enable|username \S{1,60}+)(?: privilege \d++)? (?:secret|password) \d "
    r"|(?:snmp-server community|r[ow]community6?) ++(?!public\b|private\b)|stats auth [\w.-]{1,60}+:"
    r"|(?:(?:tacacs|radius)-server(?: host \S{1,60}+)? key|crypto isakmp key|key-string)(?: \d)? )(\S++)"
)
_DIRECTIVE_HINTS = (
    *(" secret 0 ", " password 0 ", " password 7 ", "server community", "rocommunity", "rwcommunity", "stats auth"),
    *("tacacs-", "radius-server", "isakmp key", "key-string"),
)
# Each format, with the hints that it needs.
_FORMATS = (
    (_PGPASS, (":5432:", ":6432:", ":*:")),
    (_SHADOW, (":$",)),
    (_CI_MASK, ("::add-mask::", "issecret=")),
    (_DIRECTIVE, _DIRECTIVE_HINTS),
    (_PUTTY, ("private-lines:",)),
    (_JSON_WEB_KEY, ('"kty"',)),
)


def find_in_formats(passage: Passage) -> Iterator[Span]:
    for form, hints in _FORMATS:
        if passage.holds(*hints):
            yield from (found.span(1) for found in form.finditer(passage.text) if is_secret(found[1], ANY))
