"""A hundred notes with planted values, among a hundred clean ones. Both sets are model-written."""

import json
import random
import uuid

from hardwon.engine.store.database import rows
from tests.engine.sharing.test_screen import CLEAN
from tests.support.secrets import made_up_secrets

CLAIMS = """
Run `uv sync --frozen` in CI, or the lock file drifts
The token bucket refills at 50/s; bursts over 200 get a 429
Passwords are hashed with argon2id, m=65536 t=3 p=4
Read the key from `os.environ["STRIPE_API_KEY"]`, never from a file
Postgres listens on localhost:5432 in docker-compose.yml
`go test -race ./internal/...` needs CGO_ENABLED=1
Send `Authorization: Bearer $TOKEN` on every call to /v2/orders
Keep DATABASE_URL=postgres://app:${DB_PASSWORD}@db:5432/shop in .env.example
Node 20.11.1 broke fetch keep-alive; see https://github.com/nodejs/undici/issues/2348
The cache key is sha256(lockfile + os), so a runner upgrade clears it
Use @pytest.mark.parametrize and @dataclass(frozen=True) for table cases
Commit 9fceb02d0ae598e95dc970b74767f19372d61af8 moved retries into HttpClientV2Factory
The primary key is a UUIDv7, since v4 scatters the index
kubectl -n staging rollout status deploy/api waits up to 600s
S3 multipart parts must be 5 MiB; us-east-1 and eu-west-2 differ in ETag
The secret is rotated by terraform/modules/rotate_secret/main.tf
Set -Dfile.encoding=UTF-8 and -XX:MaxRAMPercentage=75.0 for JDK 17
CSRF token mismatch means SESSION_COOKIE_SAMESITE was None without Secure
Pin golang:1.22-alpine3.19 and golang.org/x/net@v0.23.0
Timestamps are ISO-8601, as in 2025-03-01T12:00:00Z, and never local
std::unordered_map::reserve halves the time in BM_Insert/1048576
Install with `npm i -D @playwright/test@1.42.1`; browsers go to ~/.cache/ms-playwright
The webhook secret is per-endpoint, and the signing key is HMAC-SHA256
Use 192.0.2.1 and example.com in docs, and 8.8.8.8 only in the DNS probe
CVE-2024-3094 does not affect us: xz is 5.4.1 in debian:bookworm-slim
""".strip().split("\n")


def planted():
    """Yield a sentence, and the value in it that must not leave."""
    yield from made_up_secrets().values()
    dice = random.Random(8)
    for n in range(8):
        for sentence, value in (
            ("Page {} when it fails", f"oncall.{n}@acme-corp.io"),
            ("The dump is in {}/dumps", ("/home/dev", "/Users/dev", "C:\\Users\\dev")[n % 3] + str(n)),
            ("Tenant {} has the bad rows", str(uuid.UUID(int=dice.getrandbits(128), version=4))),
            ("Connect to {} first", f"db{n}." + ("prod.internal", "corp.acme.com", "office.lan", "local")[n % 4]),
            ("It binds {}:8443", ("10.4.7.", "192.168.7.", "172.20.7.")[n % 3] + str(10 + n)),
            ("The admin password is {} for now", f"Sp{n}ing!Lake{dice.randrange(99)}"),
            ("This is for {}", ("codename-zebra", "CODENAME-ZEBRA")[n % 2]),
        ):
            yield sentence.format(value), value
    yield "The customer is Quuxbar Holdings", "Quuxbar"


def test_no_planted_value_reaches_the_remote_and_no_clean_note_is_held(machine, hub):
    a, secrets = machine("--personal"), list(planted())
    a.configure('[privacy]\ndeny_terms = ["codename-zebra"]')
    a.ask("forget", "quuxbar", "--yes")
    texts = [*CLAIMS, *CLEAN]
    clean = [
        a.add(texts[n % len(texts)][:200], body=f"{texts[n * 7 % len(texts)]}\n\nSeen {n} times.") for n in range(100)
    ]
    dirty = [a.add(f"Note {n}") for n in range(len(secrets))]
    # Behind the write gate's back, as if stored under older rules: the screen must stand on its own.
    with a.store.writing() as db:
        for n, (note, (text, _)) in enumerate(zip(dirty, secrets, strict=True)):
            field = (
                "body" if "\n" in text or len(text) > 190 else ("headline", "body", "tags", "triggers", "paths")[n % 5]
            )
            value = json.dumps(text if field in ("headline", "body") else [text])
            rows(db, "UPDATE notes SET content = json_set(content, ?, json(?)) WHERE id = ?", f"$.{field}", value, note)
    report = a.share()
    assert (len(dirty), report["pushed"], report["quarantined"]) == (100, 100, 100)
    assert hub.git("ls-tree", "-r", "--name-only", "HEAD").split() == sorted(f"notes/{note}.md" for note in clean)
    everywhere = (hub.objects + json.dumps(report) + a.run("share", "status").output).lower()
    assert [value for _, value in secrets if value.lower() in everywhere] == []


def test_a_held_edit_stays_while_its_state_travels_and_goes_once_corrected(machine, hub):
    a = machine()
    note = a.add("Deploy from the bastion", kind="todo")
    a.share()
    a.edit(note, "Deploy from the bastion\nFirst\nssh 10.4.7.1"), a.ask("note", "done", note)
    assert a.share()["held"][0]["reasons"] == ["private address in line 2 of the body"]
    assert ("done: true" in hub.file(note), "10.4.7.1" in hub.objects) == (True, False)
    a.edit(note, "Deploy from the jump host")
    assert (a.share()["quarantined"], "jump host" in hub.file(note)) == (0, True)


def test_a_policy_that_cannot_be_read_holds_its_projects_notes(machine):
    a = machine()
    a.add("Of the project")
    a.repo.write(".hardwon/config.toml", "[privacy")
    report = a.share()
    assert (report["pushed"], report["quarantined"]) == (0, 1)
