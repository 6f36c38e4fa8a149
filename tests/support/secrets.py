"""Made-up credentials, generated so that none stands in the source."""

import base64
import random
import re
import string
from dataclasses import dataclass
from pathlib import Path

_ALNUM = string.ascii_letters + string.digits
_HEX = "0123456789abcdef"
_UPPER = string.ascii_uppercase + "234567"
_SLOT = re.compile(r"‹(\w+)›")

_SHAPES = {
    "aws": ("AKIA", _UPPER, 16),
    "github": ("ghp_", _ALNUM, 36),
    "github fine-grained": ("github_pat_", _ALNUM, 82),
    "gitlab": ("glpat-", _ALNUM, 20),
    "slack": ("xoxb-1234567890-", _ALNUM, 24),
    "stripe": ("sk_live_", _ALNUM, 24),
    "stripe webhook": ("whsec_", _ALNUM, 32),
    "anthropic": ("sk-ant-api03-", _ALNUM + "-_", 95),
    "openai": ("sk-", _ALNUM, 48),
    "openai project": ("sk-proj-", _ALNUM + "-_", 120),
    "google": ("AIza", _ALNUM + "-_", 35),
    "google oauth": ("ya29.", _ALNUM + "-_.", 90),
    "npm": ("npm_", _ALNUM, 36),
    "pypi": ("pypi-AgEIcHlwaS5vcmc", _ALNUM + "-_", 60),
    "hugging face": ("hf_", _ALNUM, 34),
    "groq": ("gsk_", _ALNUM, 52),
    "sendgrid": ("SG." + "a1B2" * 5 + "xy.", _ALNUM, 43),
    "twilio": ("SK", _HEX, 32),
    "mailgun": ("key-", _HEX, 32),
    "shopify": ("shpat_", _HEX, 32),
    "digitalocean": ("dop_v1_", _HEX, 64),
    "databricks": ("dapi", _HEX, 32),
    "vault": ("hvs.", _ALNUM, 40),
    "doppler": ("dp.pt.", _ALNUM, 43),
    "linear": ("lin_api_", _ALNUM, 40),
    "notion": ("ntn_", _ALNUM, 46),
    "docker": ("dckr_pat_", _ALNUM, 27),
    "tailscale": ("tskey-auth-", _ALNUM, 40),
    "age": ("AGE-SECRET-KEY-1", _UPPER, 58),
    "telegram": ("123456789:AA", _ALNUM, 33),
    "jwt": ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.", _ALNUM, 43),
    "url password": ("postgres://app:", _ALNUM, 14, "@db.example.com/shop"),
    "url token": ("https://", _HEX, 40, "@example.com/shop.git"),
    "slack webhook": ("https://hooks.slack.com/services/T0000/B0000/", _ALNUM, 24),
    "bearer header": ("Authorization: Bearer ", _ALNUM, 30),
    "basic header": ("Authorization: Basic ", _ALNUM, 26, "=="),
    "api key header": ("X-Api-Key: ", _HEX, 32),
    "variable": ("DEPLOY_TOKEN=", _ALNUM + ".", 30),
    "aws secret": ("aws_secret_access_key = ", _ALNUM + "+", 40),
    "json field": ('"client_secret": "', _ALNUM, 30, '"'),
    "azure": ("AccountName=shop;AccountKey=", _ALNUM + "+", 86, "=="),
    "flag": ("--password ", _ALNUM, 24),
}


def made_up_secrets(seed=0):
    """Return, by name, some text and the secret part of it."""
    generator = random.Random(seed)
    found = {}
    for name, (prefix, alphabet, length, *suffix) in _SHAPES.items():
        value = "".join(generator.choices(alphabet, k=length))
        found[name] = (prefix + value + "".join(suffix), value)
    body = base64.encodebytes(generator.randbytes(171)).decode()
    edge = "-----{} RSA PRIVATE KEY-----"
    found["private key"] = (f"{edge.format('BEGIN')}\n{body}{edge.format('END')}", body.split()[1])
    return found


@dataclass(frozen=True)
class Sample:
    text: str
    # The keywords for `redact`.
    origin: dict
    secrets: tuple
    # The text with each secret masked, and nothing else.
    masked: str


def samples(name, seed=0):
    """Read a file in `redaction/`, which has one sample a line.

    `↵` is a line break, `COMMAND ⇒ ` opens a command's output, `PATH ⇐ ` opens a file's lines.
    A kind of value in single angle quotes stands for a secret.
    """
    chance = random.Random(seed)
    lines = (Path(__file__).parent / "redaction" / f"{name}.txt").read_text("utf-8").splitlines()
    return [_sample(line.replace("↵", "\n"), chance) for line in lines if not line.startswith("## ")]


def _sample(line, chance):
    values = {kind: _made_up(kind, chance) for kind in _SLOT.findall(line)}

    def filled(text):
        return _SLOT.sub(lambda slot: values[slot[1]], text)

    origin = {}
    if " ⇒ " in line:
        command, line = line.split(" ⇒ ")
        origin = {"command": filled(command)}
    elif " ⇐ " in line:
        path, line = line.split(" ⇐ ")
        origin = {"code": True, "path": path}
    return Sample(filled(line), origin, tuple(values.values()), _SLOT.sub("<redacted>", line))


def _made_up(kind, chance):
    def some(alphabet, length):
        return "".join(chance.choices(alphabet, k=length))

    words = chance.sample(["maple", "harbor", "violet", "falcon", "meadow", "copper", "lantern"], 4)
    pem = "-----BEGIN EC PRIV" + f"ATE KEY-----\n{some(_ALNUM, 120)}"
    return {
        "word": words[0] + words[1],
        "phrase": " ".join(words),
        "password": words[0].title() + some(string.digits, 4) + chance.choice(["", "!", "xq", "#b"]),
        "odd": f"{some(_ALNUM, 3)};{some(_ALNUM, 4)}&7({some(_ALNUM, 5)}",
        "dollar": f"${words[0]}{some(string.digits, 2)}{some(_ALNUM, 4)}",
        "key": some(_ALNUM, 32),
        "hex": some(_HEX, 32),
        "base64": base64.b64encode(chance.randbytes(32)).decode(),
        "pem": base64.b64encode(pem.encode()).decode(),
    }[kind]
