import pytest

from hardwon.engine.sharing.screen import PublishingScreen, ScreenFinding

HELD = [
    ("credential", "Set API_TOKEN={} first", "abc123def456"),
    ("credential", "The staging password is {}.", "Tr0ub4dor&3"),
    ("credential", "The api key for billing is `{}`", "9f86d081884c7d659a2feaa0c55ad015"),
    ("key", "Sign with {}", "wJ4lrXUtnF3MI/K7MDENG/bPxRfiCYz8Qk2LmN0p"),
    ("key", "Add ssh-ed25519 {} to it", "AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoq"),
    ("e-mail address", "Ask <{}>.", "ops.lead+x@acme.co.uk"),
    ("e-mail address", "See ?to={}", "oncall7%40acme.io"),
    ("e-mail address", "Ask {}", "oncall7＠acme\u200b.io"),
    ("home path", "It is in {}/src", "/home/dev42"),
    ("home path", "Open file://{}/Library", "/Users/dev42"),
    ("home path", "It is in {}\\src", "C:\\Users\\dev42"),
    ("home path", "It is in {}/src", "/mnt/c/Users/dev42"),
    ("UUID", "tenant_{}", "7c9e6679-7425-40de-944b-e07fc1f90ae7"),
    ("internal host name", "Use {}.", "db-7.prod.internal"),
    ("internal host name", "Use https://{}/x", "wiki.corp.acme.com"),
    ("internal host name", "Use {}", "nas7.local"),
    ("internal host name", "Use {}:8888", "config.internal"),
    ("internal host name", "Use {}", "pay.billing.svc.cluster.local"),
    ("private address", "Use {}:5432.", "10.20.30.40"),
    ("private address", "Allow {}/24", "172.20.1.0"),
    ("private address", "Use [{}]:80", "fd12:3456:789a::1"),
]
CLEAN = [
    "Pin react@18.2.0, actions/checkout@v4, @types/node and pkg@1.0.0-beta.rc; ship logo@2x.png",
    "Clone git@github.com:acme/api.git, and log in as user@example.com",
    "Config is in ~/.config/app, /home/runner/work, /home/$USER/x, /root/.cache/pip and src/home/page.tsx",
    "Keep .env.local, settings.local.json and CLAUDE.local.md out of git; threading.local is per thread",
    "Reach the host at host.docker.internal, localhost:8080, 127.0.0.1, 0.0.0.0 or ::1; block 10.0.0.0/8",
    "jdk.internal.misc and com.acme.billing.internal are not API. Version 10.2.0.4 and 10.0.19041.1 differ",
    "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b; nil is 00000000-0000-0000-0000-000000000000",
    "The token is refreshed hourly, the password is argon2id-hashed, and the secret is AWS_S3_SECRET",
    "The token is base64url; API_TOKEN=<redacted>; the secret is 32-byte; the token RS256-signed",
    "AbstractSingletonProxyFactoryBean2Test, test_utf8_to_utf16_round_trip and x86_64-unknown-linux-gnu",
    "See db/migrate/20240101120000_add_s3_key_to_v2_users.rb and CreateEC2InstanceV2RequestBuilder",
    "integrity sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg==",
    "100% of 日本語 passes, as does a%20b",
]


@pytest.mark.parametrize(("kind", "sentence", "value"), HELD)
def test_each_kind_is_found_on_its_line_and_masked(store, kind, sentence, value):
    screen, text = PublishingScreen(store.home), f"First\n{sentence.format(value)}\nLast"
    assert screen.findings(text) == [ScreenFinding(kind, 2)]
    masked = screen.mask(text)
    assert value not in masked
    assert masked.startswith("First\n" + sentence[:3])
    assert screen.findings(masked) == []


@pytest.mark.parametrize("text", CLEAN)
def test_ordinary_technical_prose_passes_unchanged(store, text):
    assert PublishingScreen(store.home).mask(text) == text
    assert PublishingScreen(store.home).findings(text) == []


def test_a_repositorys_policy_applies_where_it_is_named(store, tmp_path):
    (tmp_path / ".hardwon").mkdir()
    (tmp_path / ".hardwon/config.toml").write_text('[privacy]\ndeny_terms = ["zebra"]\ndeny_paths = ["customers/"]')
    text = "Project ZEBRA\nreads customers/a.csv"
    assert PublishingScreen(store.home).findings(text) == []
    assert PublishingScreen(store.home, [str(tmp_path)]).findings(text) == [
        ScreenFinding("policy term", 1),
        ScreenFinding("denied path", 2),
    ]
