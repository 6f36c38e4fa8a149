"""Keys that their issuer marks with a prefix. These are secrets in any setting."""

from collections.abc import Iterator

from hardwon.engine.base.patterns import pattern
from hardwon.engine.privacy.secrets.passage import Passage, Span

# The prefixes, and what follows them. A row is compiled only for a text that holds one of its prefixes.
_KEYS = {
    "AKIA ASIA ABIA ACCA": r"[A-Z0-9]{16}(?![A-Za-z0-9])",  # AWS
    "ghp_ gho_ ghu_ ghs_ ghr_": r"[A-Za-z0-9_.]{30,}+",  # GitHub
    "github_pat_ sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_": r"\w{16,}+",  # GitHub, Stripe
    "glpat- glptt- glrt- gldt- glcbt- gloas- glft- glagent- GR1348941": r"[\w.-]{20,}+",  # GitLab
    "xoxa- xoxb- xoxc- xoxe- xoxe. xoxo- xoxp- xoxr- xoxs- xapp-": r"[\w.-]{15,}+",  # Slack
    "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or- sk-lf- nvapi- tvly-": r"[\w-]{20,}+",  # Model hosts
    "sk- hf_ gsk_ r8_ xai- pplx- npm_ ntn_ nfp_ phx_ lin_api_ rnd_ bkua_": r"[A-Za-z0-9]{30,}+",
    "AIza": r"[\w-]{35}",  # Google
    "ya29. GOCSPX- 1//0": r"[\w.-]{20,}+",
    "pypi-Ag dckr_pat_ dckr_oat_ sb_secret_ tskey- sq0atp- sq0csp- AVNS_ CCIPAT_": r"[\w-]{18,}+",
    "xkeysib- fo1_ figd_ lsv2_pt_ lsv2_sk_ pcsk_ PMAK- CFPAT- AKCp cmVmdGtu ABSK": r"[\w-]{36,}+={0,2}",
    "SG.": r"[\w-]{16,80}+\.[\w-]{16,}+",  # SendGrid
    "SK key- dapi shpat_ shpca_ shppa_ shpss_": r"[a-fA-F0-9]{32}\b",  # Twilio, Mailgun, Databricks, Shopify
    "dop_v1_ doo_v1_ dor_v1_ sbp_ pul- rubygems_ sqp_ squ_ sqa_": r"[a-f0-9]{40,}+",
    "pscale_tkn_ pscale_pw_ pscale_oauth_ dp.pt. dp.st. dp.sa. dp.ct. dt0c01.": r"[\w.=-]{30,}+",
    "hvs. hvb. hvr.": r"[\w-]{24,}+",  # Vault
    "whsec_ ops_eyJ sntrys_ sntryu_ glsa_ glc_ ATATT ATBB fm2_": r"[\w+/=-]{24,}+",
    "AGE-SECRET-KEY-1 NRAK- NRII-": r"[A-Z0-9]{27,}+",
    "secret_": r"[A-Za-z0-9]{43}\b",  # Notion
    "eyJ": r"[\w-]{8,2000}+\.eyJ[\w-]{4,8000}+\.[\w-]*+",  # JSON Web Tokens
}
# Keys whose fixed part is in the middle, by that part.
_BY_INFIX = {
    ":AA": r"(?:bot)?\d{8,10}:AA[\w-]{32,}+",  # Telegram
    "-us": r"[a-f0-9]{32}-us\d{1,2}\b",  # Mailchimp
    ".atlasv1.": r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40,}+",  # Terraform Cloud
    "Q~": r"[\w~.-]{3}\dQ~[\w~.-]{31,34}+",  # Microsoft Entra
}
# A key may follow an escape that was printed as text, such as `\n` or `%3D`.
_START = r"(?a)(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
# Maps every byte that no key holds to a space.
_KEY_BYTES = bytes(byte if bytes([byte]).isalnum() or byte in b"_.+/=:~-" else 32 for byte in range(256))
_MIN_KEY = 18


def _shape(prefixes: str, rest: str) -> str:
    return f"(?:{prefixes.replace('.', '[.]').replace(' ', '|')}){rest}"


SHAPES = [
    *((prefixes.split(), pattern(_START + _shape(prefixes, rest))) for prefixes, rest in _KEYS.items()),
    *(([infix], pattern(_START + shape)) for infix, shape in _BY_INFIX.items()),
]
_BY_HINT = {hint: shape for hints, shape in SHAPES for hint in hints}


def long_runs(passage: Passage) -> set[str]:
    """Return the runs of characters that are long enough for a key."""
    return {run for run in passage.ascii.translate(_KEY_BYTES).decode().split() if len(run) >= _MIN_KEY}


def find_issued_keys(passage: Passage, runs: set[str]) -> Iterator[Span]:
    joined = " ".join(runs)
    for shape in {_BY_HINT[hint] for hint in filter(joined.__contains__, _BY_HINT)}:
        if shape.search(passage.text if "\\" in passage.text or "%" in passage.text else joined):
            yield from (found.span() for found in shape.finditer(passage.text) if not _is_example(found[0]))


def _is_example(key: str) -> bool:
    """Manuals fill a key with x, or with words such as `your_key_here`."""
    words = key.replace("-", "_").split("_")
    is_words = len(words) > 3 and key.islower() and all(word.isalpha() for word in words[-3:])
    return is_words or key.lower().endswith("x" * 12)
