"""HTTP's `Authorization` and `Cookie` headers. Other headers are name and value pairs."""

from collections.abc import Iterator

from hardwon.engine.base.patterns import pattern
from hardwon.engine.privacy.secrets.passage import Passage, Span
from hardwon.engine.privacy.secrets.values import ANY, MIXED, RANDOM, is_expression, is_secret

# These run over the lowered text.
_AUTHORIZATION = pattern(
    r"""(?:(?P<header>authorization\\?["']?\]? {0,3}+(?:[:=,]|=>)? {0,40}+\[?\\?["'`]?)(?:[a-z][\w-]{1,20}+ ++)?"""
    r"""|\b(?:bearer|(?P<basic>basic))["']?,? ++["']?)(?P<value>[\w.~+/=:|!@#-]{6,}+)"""
)
_COOKIES = pattern(r"""(?:cookie["']?: ?|--cookie[ =])["']?([\w.-]{1,80}+=[^\n'"]++)""")
_COOKIE = pattern(r"([\w.-]{1,80}+)=([^\s;]++)")
_ATTRIBUTES = ("path", "domain", "expires", "max-age", "samesite")
_SESSIONS = ("sess", "sid", "auth", "token", "jwt", "remember")


def find_in_headers(passage: Passage) -> Iterator[Span]:
    text = passage.text
    for found in _AUTHORIZATION.finditer(passage.lower) if passage.holds("authorization", "bearer", "basic") else ():
        start, end = found.span("value")
        value = text[start:end].rstrip(".:")
        # Without a header's name and its scheme, this may be prose: "basic auth", "authorization: denied".
        has_scheme = found["header"] and found.end("header") < start and ":" in found["header"]
        is_encoded = len(value) % 4 == 0 and not value[1:].islower() and not value.isupper()
        threshold = RANDOM if found["basic"] else MIXED
        if has_scheme and is_encoded:
            threshold = ANY
        if is_secret(value, threshold) and not is_expression(value):
            yield start, start + len(value)
    for header in _COOKIES.finditer(passage.lower) if passage.holds("cookie") else ():
        for cookie in _COOKIE.finditer(text, *header.span(1)):
            name = cookie[1].lower()
            is_session = any(word in name for word in _SESSIONS) and not passage.is_source
            if name not in _ATTRIBUTES and is_secret(cookie[2], ANY if is_session else MIXED):
                yield cookie.span(2)
