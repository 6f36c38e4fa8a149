"""Passwords and tokens in addresses. Those in a query string are name and value pairs."""

from collections.abc import Iterator

from hardwon.engine.base.patterns import pattern
from hardwon.engine.privacy.secrets.passage import Passage, Span
from hardwon.engine.privacy.secrets.values import ANY, MIXED, RANDOM, is_secret

# A password that was not escaped may hold an `@` or a slash. A port before a path is no password.
_PASSWORD = pattern(
    r""":\\?/\\?/[^\s/:'"]{0,200}+:(?!\d{1,5}[/?#])([^\s/'"]{1,2000}|[^\s'"@]{1,100}+)(?=@[\w\[$/{<])"""
)
_TOKEN = pattern(r"://([\w.~%-]{16,300}+)(?::(?:x-oauth-basic)?)?@")
_GO_DSN = pattern(r"""(?<![\w.-])[\w.-]{1,60}+:([^\s'"]{1,100}?)(?=@(?:tcp|unix)\()""")
_ORACLE = pattern(r"jdbc:oracle:\w++:\w++/([^\s@]{1,100}+)@")
_WITHOUT_SCHEME = pattern(r"""(?<![^\s="'])[\w.-]{1,60}+:([^\s'"@/:]{6,100}+)@(?!sha\d)[a-z\d][\w.-]*+""")
_OAUTH_CODE = pattern(r"[?&]code=([\w.~%/=+-]{20,}+)")
_WEBHOOK = pattern(
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks|hooks\.zapier\.com/hooks"
    r"|office\.com/webhook\w{0,2})/([\w/@-]{20,}+)"
)
# Each form, with a hint that it needs and the threshold for its value.
_FORMS = (
    (_PASSWORD, ("://", ":\\/"), ANY),
    (_TOKEN, ("://",), RANDOM),
    (_GO_DSN, ("@tcp(", "@unix("), ANY),
    (_ORACLE, ("jdbc:oracle",), ANY),
    (_WITHOUT_SCHEME, ("@",), MIXED),
    (_OAUTH_CODE, ("?code=", "&code="), RANDOM),
    (_WEBHOOK, ("hooks.slack", "/webhook", "hooks.zapier"), RANDOM),
)


def find_in_urls(passage: Passage) -> Iterator[Span]:
    for form, hints, threshold in _FORMS:
        if passage.holds(*hints):
            yield from (found.span(1) for found in form.finditer(passage.text) if is_secret(found[1], threshold))
