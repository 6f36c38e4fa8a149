"""Finds credentials in text and masks their values, leaving every line in its place."""

from __future__ import annotations

from hardwon.engine.quick import pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re

MASK = "<redacted>"

# Keys that their issuer marks with a prefix. Each is sure enough to mask in code too.
_SHAPES = (
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])",  # AWS
    r"gh[pousr]_[A-Za-z0-9_.]{30,}+|github_pat_\w{22,}+",  # GitHub
    r"gl(?:pat|ptt|rt|dt|cbt|oas|ft)-[\w.-]{20,}+",  # GitLab
    r"xox[abeoprs][-.][\w.-]{15,}+|xapp-\d-[\w-]{15,}+",  # Slack
    r"[sr]k_(?:live|test|prod)_\w{16,}+|whsec_[\w+/=]{24,}+",  # Stripe
    r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}+|sk-[A-Za-z0-9]{32,}+",  # Anthropic, OpenAI and kin
    r"AIza[\w-]{35}|ya29\.[\w.-]{20,}+|GOCSPX-[\w-]{20,}+",  # Google
    r"npm_[A-Za-z0-9]{36,}+|pypi-Ag[\w-]{30,}+|rubygems_[a-f0-9]{48}|dckr_pat_[\w-]{20,}+",  # Registries
    r"(?:hf|gsk|r8)_[A-Za-z0-9]{30,}+|(?:xai|pplx)-[A-Za-z0-9]{40,}+",  # Model hosts
    r"SG\.[\w-]{16,80}+\.[\w-]{16,}+|SK[a-f0-9]{32}\b|key-[a-f0-9]{32}\b",  # SendGrid, Twilio, Mailgun
    r"[a-f0-9]{32}-us\d{1,2}\b|xkeysib-[\w-]{40,}+",  # Mailchimp, Brevo
    r"shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}|sq0(?:atp|csp)-[\w-]{22,}+",  # Shopify, Square
    r"do[opr]_v1_[a-f0-9]{64}|dapi[a-f0-9]{32}|sbp_[a-f0-9]{40}|sb_secret_[\w-]{20,}+",  # Clouds
    r"pscale_(?:tkn|pw|oauth)_[\w.=-]{30,}+|tskey-[\w-]{20,}+|nfp_\w{30,}+|fo1_[\w-]{40,}+",
    r"hv[sbr]\.[\w-]{24,}+|dp\.(?:pt|st|sa|ct)\.[\w.-]{30,}+|ops_eyJ[\w+/=-]{40,}+",  # Secret managers
    r"AGE-SECRET-KEY-1[A-Z0-9]{50,}+",
    r"lin_api_\w{32,}+|ntn_[A-Za-z0-9]{40,}+|secret_[A-Za-z0-9]{43}\b|ATATT[\w=-]{40,}+",  # Trackers
    r"PMAK-[a-f0-9-]{50,}+|figd_[\w-]{30,}+|pul-[a-f0-9]{40}",  # Postman, Figma, Pulumi
    r"sntry[su]_[\w+/=]{30,}+|gl(?:sa|c)_[\w+/=]{30,}+|NRAK-[A-Z0-9]{27}|phx_\w{30,}+",  # Monitoring
    r"(?:bot)?\d{8,10}:AA[\w-]{32,}+",  # Telegram
    r"eyJ[\w-]{8,2000}+\.eyJ[\w-]{4,8000}+\.[\w-]*+",  # JSON Web Tokens
)
# A key may follow an escape that was printed as text, such as `\n` or `%3D`.
_SHAPE = pattern(r"(?a)(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))(?:" + "|".join(_SHAPES) + ")+")
# Maps every byte that no key holds to a space.
_KEY_BYTES = bytes(byte if chr(byte).isalnum() or byte in b"_.+/=:%\\-" else 32 for byte in range(256))
_MIN_KEY = 18
_WEBHOOK = pattern(
    r"(hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/)([\w/-]{20,}+)"
)
_URL_PASSWORD = pattern(r"(://[^\s/:@'\"]{0,200}+:)(?!\d{1,5}[/?#])([^\s/'\"]{1,300}|[^\s'\"@]{1,100}+)(?=@[\w\[$])")
_URL_TOKEN = pattern(r"(://)([\w.~%-]{20,300}+)(?=@)")
_DSN_PASSWORD = pattern(r"(?<![\w.-])([\w.-]{1,60}+:)([^\s'\"]{1,100}?)(?=@(?:tcp|unix)\()")
_ELEMENT = pattern(r"(?i)(<(?:password|passphrase|secret|token|api-?key)>)([^<\n]{1,300}+)(?=</)")
_PIPED = pattern(
    r"(\b(?:echo(?: -n)?|printf(?: ['\"]?%s['\"]?)?) ['\"]?+)([^\s'\"|]{1,300}+)"
    r"(?=['\"]? ?\|[^\n|;&]{0,200}(?:--password-stdin|--with-token))"
)
_AUTH_HEADER = pattern(
    r"(?i)(authorization\\?[\"']?\]?[ \t]{0,3}[:=,][ \t]{0,3}\\?[\"']?"
    r"(?:(?:bearer|basic|token|digest|negotiate|apikey|bot|key)[ \t]++)?+|\bbearer[ \t]++)([\w.~+/=:-]{6,}+)"
)
_WORD = pattern(r"[A-Z][a-z]{2,}+|(?<![^\W_])[a-z]{2,}+|(?<![^\W_])[A-Z]{2,}+(?![^\W_])")
_UNSPEAKABLE = pattern(r"^[^aeiouy]{3,}$|[^aeiouy]{5}|q[^ul]|[jvxz][^aeiouyspct]|[^aeiouy][jxz]|^[a-f]{1,2}$")
_COOKIE = pattern(r"(?i)(\bcookie:[ \t]?)([\w.-]{1,80}+=[^\n'\"]++)")

_VALUE = (
    r"""(?P<value>\\"[^"\n\\]{1,2000}+\\"|"(?:[^"\n\\]|\\.){1,2000}+"|'[^'\n]{1,2000}+'"""
    r"""|["']?[^\s"'`;&|]{1,4000}+)"""
)
_NAME = r"(?:pass|pwd|secret|token|key|credential|auth|sig|_pat)[\w-]{0,30}+"
_NAME_HINT = pattern(_NAME + r"[\\\"'\] \t]{0,11}+[:=]")
_NAMED = pattern(
    "(?i)" + _NAME + r"(?:\\?[\"']\]?)?(?P<sign>[ \t]{0,8}+(?::=|=>|=(?!=)|:(?!:))[ \t]{0,8}+)(?=" + _VALUE + ")"
)
_FLAGS = (
    r"--(?:[a-z]{1,12}-){0,3}(?:pass(?:word|wd|phrase)?|token|secret|(?:api|access|secret)-?key)[ \t]++",
    r"\b(?:mysql\w{0,8}|mariadb)\b[^\n|;&]{0,200}?[ \t]-p",
    r"\b(?:sshpass|(?:docker|podman|az|helm registry) login|mongosh|twine)\b[^\n|;&]{0,200}?[ \t]-p[ \t]*+",
    r"\bredis-cli\b[^\n|;&]{0,200}?[ \t]-a[ \t]++",
    r"\bcurl\b[^\n|;&]{0,300}?[ \t](?:-u[ \t]*+|--user[ \t=])[\"']?[^\s:]{0,100}+:",
    r"\b(?:set|setenv|ENV|-gx|-x)[ \t]++\S{0,100}(?i:secret_access_key|token|password|secret|api_key)[ \t]++",
    r"\bsecret set[ \t]++\w{1,100}+[ \t]++(?:--body|-b)[ \t=]",
    r"-pass(?:in|out)?[ \t]pass:",
    r"(?i:identified by|with password)[ \t]++(?=')",
)
_FLAG = pattern("(?:" + "|".join(_FLAGS) + r")(?!-|(?:to|or|and|is|flag|option|must)\s)(?=" + _VALUE + ")")
_FLAG_HINTS = (
    *("-pass", "-token", "-secret", "-key", "-apikey", "-accesskey", "-x ", "-gx ", "set ", "env ", "identified by"),
    *("with password", "mysql", "mariadb", "sshpass", "login", "mongosh", "twine", "redis-cli", "curl"),
)
_SECRET_ENDINGS = (
    *("password", "passwd", "passphrase", "secret", "token", "credentials", "credential", "secretkeybase"),
    *(kind + "key" for kind in "api access secret private account auth signing encryption master license".split()),
)
_NOT_THE_SECRET = "FILE PATH DIR URL URI NAME ID COUNT LIMIT TTL TYPE LENGTH HEADER ENDPOINT SOCK EXPIRY USAGE".split()
_PLACEHOLDERS = frozenset("true false null none nil undefined yes no on off str string required bearer".split())


def redact(text: str, *, code: bool = False, path: str = "", command: str = "") -> str:
    """Mask credentials. In `code`, only those that cannot be an identifier, a hash or a path.

    `path` is the file that the text is from, and `command` the line that printed it.
    """
    # The hints cost a fraction of the patterns that they guard, and most text has no secret.
    runs = {run for run in text.encode("ascii", "replace").translate(_KEY_BYTES).split() if len(run) >= _MIN_KEY}
    if runs and _SHAPE.search(b" ".join(runs).decode()):
        text = _SHAPE.sub(MASK, text)
    if "://" in text:
        text = _WEBHOOK.sub(_keep_label, text)
        if "@" in text:
            text = _URL_TOKEN.sub(_mask_if_random, _URL_PASSWORD.sub(_keep_label, text))
    if "@tcp(" in text or "@unix(" in text:
        text = _DSN_PASSWORD.sub(_keep_label, text)
    if "</" in text:
        text = _ELEMENT.sub(_mask_if_random if code else _keep_label, text)
    if "--password-stdin" in text or "--with-token" in text:
        text = _PIPED.sub(_mask_if_random if code else _keep_label, text)
    lower = _lowered(text)
    if "authorization" in lower or "bearer" in lower:
        text = _AUTH_HEADER.sub(lambda found: _mask_header(found, code), text)
        lower = _lowered(text)
    if "cookie:" in lower and not code:
        text = _COOKIE.sub(_keep_label, text)
        lower = _lowered(text)
    text = _mask_values(text, _named_secrets(text, lower, code))
    if any(map(lower.__contains__, _FLAG_HINTS)):
        flags = _FLAG.finditer(text)
        text = _mask_values(text, [m for m in flags if not code or looks_random(m["value"].strip("\"'"))])
    return text


def _named_secrets(text: str, lower: str, code: bool) -> list[re.Match[str]]:
    named, at, looked_at = [], 0, 0
    while hint := _NAME_HINT.search(lower, at):
        found, at = _NAMED.match(text, hint.start()), hint.end()
        if found is None:
            continue
        # No real text nests names this deeply in one another's values; rather than read on, mask them.
        looked_at += len(found["value"])
        if looked_at > 20 * at + 20_000 or _is_named_secret(found, code):
            named.append(found)
            at = found.end("value")
    return named


def _lowered(text: str) -> str:
    """Lower the ASCII letters only: some others grow when lowered, which would move every hint after them."""
    return text.encode("ascii", "replace").lower().decode()


def _keep_label(found: re.Match[str]) -> str:
    return found[0] if _is_placeholder(found[2]) else found[1] + MASK


def _mask_if_random(found: re.Match[str]) -> str:
    return _keep_label(found) if looks_random(found[2]) else found[0]


def _mask_header(found: re.Match[str], code: bool) -> str:
    # Without a scheme after the header's name, this may be prose: "authorization: denied".
    has_scheme = found[1].lower().startswith("auth") and found[1].rstrip()[-1].isalpha()
    sure = has_scheme and (not code or (len(found[2]) >= 16 and not found[2].islower()))
    return _keep_label(found) if sure else _mask_if_random(found)


def _mask_values(text: str, matches: list[re.Match[str]]) -> str:
    parts, done = [], 0
    for found in matches:
        start, end = found.span("value")
        value = found["value"]
        bare = value.lstrip("\\\"'")
        start += len(value) - len(bare)
        end -= len(bare) - len(bare.rstrip("\\\"'" if bare != value else ",)}\\"))
        if done <= start < end and not _is_placeholder(text[start:end]):
            parts += [text[done:start], MASK]
            done = end
    return "".join(parts) + text[done:]


def _is_placeholder(value: str) -> bool:
    if value.startswith("$"):
        return value[1:2] in ("{", "(") or value[1:].partition("/")[0].isidentifier()
    return value.startswith((MASK, "{", "<", "%s", "%(", "***", "...")) or value.lower() in _PLACEHOLDERS


def looks_random(value: str) -> bool:
    if len(value) < 12 or any(mark in value for mark in " ([") or value.startswith(("/", "./", "~/", "http")):
        return False
    # Names are made of words that can be spoken, and keys are not.
    words = _WORD.findall(value[:80] if any(char.islower() for char in value) else value[:80].lower())
    spoken = sum(len(word) for word in words if not _UNSPEAKABLE.search(word.lower()))
    return any(char.isalpha() for char in value) and spoken < 0.62 * sum(map(str.isalnum, value[:80]))


def _is_named_secret(found: re.Match[str], code: bool) -> bool:
    text, start = found.string, found.start()
    while start and found.start() - start < 60 and (text[start - 1].isalnum() or text[start - 1] in "_-"):
        start -= 1
    name = text[start : found.start("sign")].rstrip("\\\"']")
    flat = name.lower().replace("_", "").replace("-", "").rstrip("0123456789")
    value, sign = found["value"], found["sign"]
    bare = value.strip("\\\"',")
    parts = name.split("_")
    is_variable = name.isupper() and parts[-1] not in _NOT_THE_SECRET and not bare.startswith(("/", "./", "~/"))
    sure = flat.endswith(_SECRET_ENDINGS) or (is_variable and not {"SECRET", "TOKEN", "PASSWORD"}.isdisjoint(parts))
    likely = is_variable and len(parts) > 1 and parts[-1] in ("KEY", "PASS", "PWD", "AUTH", "PAT")
    is_name = value.rstrip(",)").replace(".", "").replace("_", "").isalpha() and not (name.isupper() and sign == "=")
    if code:
        return not is_name and (sure or (likely and parts[-1] != "KEY")) and looks_random(bare)
    # Test runners print `PASS=12`.
    if not (sure or likely or (name == "PASS" and sign == "=" and not bare.isdigit())):
        return flat in ("key", "auth", "sig", "pass", "pwd", "xamzsignature") and sign == "=" and looks_random(bare)
    if value[0] in "\\\"'":
        return True
    if sign == "=":
        return "(" not in value or name.isupper()
    # `token: expired` is a message, and `token = fetch()` is code.
    ends_line = text[found.end("value") : found.end("value") + 1] in ("", "\n")
    has_digit = any(char.isdigit() for char in bare) and len(bare) >= 6 and "(" not in bare
    return (
        looks_random(bare)
        or has_digit
        or (ends_line and ("passw" in flat or is_variable) and "(" not in bare and ":" in sign)
    )
