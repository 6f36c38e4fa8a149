import http.server
import socket
import threading

import pytest

from hardwon.engine.base.clock import now
from hardwon.engine.git.remotes import usable_url
from hardwon.engine.jobs import share as exchange
from tests.support.disk import on_disk

HOUR = 3_600_000


@pytest.fixture
def locked_server():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def port():
    """A port of our own, which refuses until it listens, and then never answers."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


def test_each_fault_of_a_url_is_named_and_declares_nothing(machine, tmp_path, locked_server, port):
    a, ours = machine(store=False), f"http://127.0.0.1:{port.getsockname()[1]}/notes.git"

    def fault(url, *flags):
        result = a.run("share", "add", "x", *flags, "--yes", "--", url, env={"GIT_ASKPASS": "/bin/echo"})
        assert (result.exit_code, "hunter22" in result.output) == (1, False)
        return result.stderr.splitlines()[-1]

    assert f"{tmp_path}/missing: no repository" in fault(f"{tmp_path}/missing")
    assert f"http://{locked_server}/n.git: no access" in fault(f"http://me:hunter22@{locked_server}/n.git")
    assert f"{ours}: no network" in fault(ours)
    port.listen()
    assert "no answer in time" in fault(ours, "--timeout", "0.3")
    for odd in ("--upload-pack=true", "ext::true", "ssh://-oProxyCommand=true/x", "gopher://x/y", "a\nb", ""):
        assert "not a git URL" in fault(odd)
    assert "own repository" in fault("https://example.com/acme/shop")
    assert a.ask("share", "status")["stores"] == []
    assert on_disk(a.home, ["hunter22"]) == []


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("https://ghp_token@example.com/a/b.git?private_token=x", "https://example.com/a/b.git"),
        ("https://me:p@s/s@example.com/a/b", "https://example.com/a/b"),
        ("ssh://git:secret@example.com:22/a/b", "ssh://git@example.com:22/a/b"),
        ("git@example.com:a/b.git", "git@example.com:a/b.git"),
        ("../my notes.git", "/srv/my notes.git"),
    ],
)
def test_a_url_is_kept_without_its_credentials(typed, kept):
    assert usable_url(typed, "/srv/shop") == kept


def test_a_refused_push_is_named_and_is_sent_later(machine, hub):
    a = machine()
    a.add("Waits")
    hook = hub.hook("pre-receive", "exit 1")
    assert f"Store hub at {hub.path}: no access" in a.refusal("share", "--yes")
    [state] = a.ask("share", "status")["stores"]
    assert (state["to_send"], state["fault"], state["shared_at"]) == (1, "no access", None)
    hook.unlink()
    assert a.share()["pushed"] == 1


def test_a_lost_race_is_tried_again_but_not_for_ever(machine, hub, monkeypatch):
    a, push, rivals = machine("--personal"), exchange.Clone.push, list(range(7))
    a.add("Mine")

    def late(clone, commit):
        if rivals:
            hub.put(**{f"n{rivals.pop()}": f"---\nreach: general\n---\nRival {len(rivals)}"})
        push(clone, commit)

    monkeypatch.setattr(exchange.Clone, "push", late)
    monkeypatch.setattr(exchange.time, "sleep", lambda _: None)
    assert "Others kept pushing first" in a.refusal("share", "--yes")
    assert (len(rivals), a.share()["pushed"], len(a.notes())) == (1, 1, 8)


def test_a_damaged_clone_is_made_again(machine, hub):
    a = machine("--personal")
    a.add("One")
    a.share()
    for damage in ("refs/heads/trunk.lock", "HEAD"):
        (a.clones[0] / damage).write_text("")
        hub.put(**{damage[:4]: f"---\nreach: general\n---\nAfter {damage}"})
        a.add(f"Mine after {damage}")
        report = a.share()
        assert (report["pushed"], report["pulled"]) == (1, 1)


def test_a_clone_that_lost_an_object_is_made_again(machine, hub):
    a = machine()
    a.add("One"), a.share()
    note = a.add("Two")
    a.share()
    blob = hub.git("rev-parse", f"HEAD:notes/{note}.md")
    (a.clones[0] / "objects" / blob[:2] / blob[2:]).unlink()
    a.ask("note", "archive", note)
    assert (a.share()["pushed"], "status: archived" in hub.file(note)) == (1, True)


def test_if_due_runs_hourly_and_backs_off_after_failures(machine, hub, monkeypatch):
    a, start = machine(), now()

    def runs(hours):
        monkeypatch.setattr(exchange, "now", lambda: start + int(hours * HOUR))
        return '"due": true' in a.run("share", "--if-due", "--yes", "--json").stdout

    assert [runs(0), runs(0.9), runs(1)] == [True, False, True]
    hub.path.rename(hub.path.with_name("away"))
    assert [runs(hours) for hours in (2, 3.9, 4, 7.9)] == [True, False, True, False]
    hub.path.with_name("away").rename(hub.path)
    assert [runs(8), runs(9), runs(-5)] == [True, True, True]
    assert machine(store=False).run("share", "--if-due").exit_code == 0
