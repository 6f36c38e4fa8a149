import json
import shutil
from collections import Counter

import pytest

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.chains.fix_checks import check_fixes
from hardwon.engine.jobs.importing import import_paths
from hardwon.engine.jobs.sync import sync
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.events import list_events
from tests.support.agent import run_hook
from tests.support.cart import TEST
from tests.support.recorded import payload, transcript
from tests.support.repos import Repo

WHOLE = {"command": 7, "edit": 1}

pytestmark = pytest.mark.usefixtures("without_conversations")


@pytest.fixture
def sessions(throwaway_home):
    """Saves a transcript where the client would, in a folder whose name says nothing."""

    def save(name, text):
        file = throwaway_home / ".claude" / "projects" / "-any" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    return save


def test_sync_reads_this_projects_sessions_and_their_subagents(sessions, repo, store, person, tmp_path):
    sessions("one.jsonl", transcript("session", repo.path))
    sessions("one/subagents/agent-a.jsonl", transcript("subagent", repo.path))
    other = Repo.create(tmp_path / "other")
    sessions("two.jsonl", transcript("session", other.path).replace("toolu_", "toolu_other_"))
    seen = []
    assert sync(store, person.place, lambda done, total: seen.append(done / total), source="claude").added == WHOLE | {
        "command": 8
    }
    assert seen[-1] == 1
    events = list_events(store, person.in_all_projects())
    assert {(event.project, event.live, event.branch) for event in events if not event.outside} == {
        ("shop", False, "main")
    }
    assert [event.agent for event in events if event.agent] == ["aba5821b76bcde983"]


def test_a_dry_run_counts_and_stores_nothing(sessions, repo, store, person):
    sessions("one.jsonl", transcript("session", repo.path))
    assert sync(store, person.place, dry_run=True, source="claude").added == WHOLE
    assert list_events(store, person) == []
    assert sync(store, person.place, source="claude").added == WHOLE


def test_a_call_seen_by_the_hook_in_a_transcript_and_in_a_fork_is_one_event(sessions, repo, store, person):
    run_hook(payload(4, repo.path))
    text = transcript("session", repo.path)
    sessions("one.jsonl", text)
    sessions("fork.jsonl", text.replace("a49cbd75", "ffffffff"))
    assert sync(store, person.place, source="claude").added == WHOLE | {"command": 6}
    assert sync(store, person.place, rebuild=True, source="claude").added == {}
    assert Counter(event.call_id for event in list_events(store, person))["toolu_fail"] == 1


def test_a_transcript_cut_anywhere_is_finished_by_the_next_sync(sessions, repo, store, person):
    data = transcript("session", repo.path).encode()
    added = Counter()
    for end in [*range(0, len(data), 1777), len(data)]:
        sessions("one.jsonl", data[:end])
        added += sync(store, person.place, source="claude").added
    assert added == WHOLE
    assert sync(store, person.place, source="claude").skipped == {}


def test_a_rewritten_transcript_is_read_again(sessions, repo, store, person):
    text = transcript("session", repo.path)
    sessions("one.jsonl", text)
    sync(store, person.place, source="claude")
    sessions("one.jsonl", text.replace("toolu_", "toolu_new_"))
    assert sync(store, person.place, source="claude").added == WHOLE


SAVINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: text.replace("\n", "\n\n"),
    "no final newline": lambda text: text.rstrip(),
    "utf-16": lambda text: text.encode("utf-16"),
    "line separator": lambda text: text.replace("running 1", "running\u2028 1"),
    "spaced": lambda text: "\n".join(json.dumps(json.loads(line)) for line in text.splitlines()),
    "junk": lambda text: text.replace("\n", '\n{"type": "new"}\nnot json\n[1]\n{"tool_use" "Bash"}\n', 20),
}


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_a_file_saved_another_way_gives_the_same_memory(sessions, store, save):
    file = sessions("größe.jsonl", save(transcript("session", "/gone/größe")))
    assert import_paths(store, [str(file)], here=None).added == WHOLE
    [chain] = list_chains(store, Caller.at("/").in_all_projects())
    assert (chain.project, chain.status, chain.failures, chain.paths) == (
        "größe",
        "resolved",
        3,
        ("cart.py",),
    )


def test_a_line_too_long_is_passed_over_and_counted(sessions, store):
    text = transcript("session", "/gone/shop").replace("\n", '\n{"image": "' + "A" * (17 << 20) + '"}\n', 1)
    tally = import_paths(store, [str(sessions("one.jsonl", text))], here=None)
    assert (tally.added, tally.skipped) == (WHOLE, {"line too long": 1})


def test_a_file_that_is_no_transcript_is_refused_before_anything_is_stored(sessions, store, person):
    paths = [sessions("one.jsonl", transcript("session", "/gone/shop")), sessions("table.csv", "a,b\n1,2\n")]
    with pytest.raises(HardwonError, match=r"table\.csv holds nothing that Hardwon can import"):
        import_paths(store, list(map(str, paths)), here=None)
    assert list_events(store, person.in_all_projects()) == []


def test_sessions_imported_here_are_recalled_here(sessions, agent, store, person):
    import_paths(store, [str(sessions("one.jsonl", transcript("session", "/gone/shop")))], here=person.place)
    assert 'i["price"]' in agent.run(TEST)


def test_sessions_of_a_deleted_worktree_and_a_moved_folder_are_found(sessions, agent, repo, store, tmp_path):
    side = repo.add_worktree(tmp_path / "side", "side")
    agent.other(repo=side).report("ls")
    agent.report("ls")
    sessions("side.jsonl", transcript("session", side.path / "web"))
    sessions("inner.jsonl", transcript("subagent", repo.path / ".claude/worktrees/gone"))
    sessions("main.jsonl", transcript("session", repo.path).replace("toolu_", "toolu_main_"))
    shutil.rmtree(side.path)
    repo.path.rename(tmp_path / "moved")
    person = Caller.at(str(tmp_path / "moved"))
    assert sync(store, person.place, source="claude").added == {"command": 15, "edit": 2}
    assert {event.project for event in list_events(store, person.in_all_projects())} == {"shop"}


def test_all_the_public_sessions_import_and_their_hidden_failures_are_found(public_data, store):
    folder = str(public_data / "public-transcripts" / "claude-code")
    tally = import_paths(store, [folder], here=None)
    # Of 1,628 shell calls, the person denied nine.
    assert tally.added == {"command": 1619, "edit": 1298}
    assert import_paths(store, [folder], here=None).added == {}
    events = list_events(store, Caller.at("/").in_all_projects())
    assert {event.project for event in events} == {"cli"}
    failed = {event.call_id for event in events if event.outcome == "failed"}
    hidden = [json.loads(line)["id"] for line in (public_data / "hidden-failures.jsonl").read_text().splitlines()]
    assert sum(call_id in failed for call_id in hidden) / len(hidden) >= 0.95


def bash(command, status=0, output=""):
    return "Bash", {"command": command}, f"Exit code {status}\n{output}" if status else output, bool(status)


def edit(repo, name, old, new):
    return "Edit", {"file_path": str(repo.path / name), "old_string": old, "new_string": new}, "", False


def written(repo, *calls):
    """Return a transcript of these calls, made a second apart in March 2020."""
    lines = []
    for number, (tool, arguments, shown, failed) in enumerate(calls):
        shared = {"sessionId": "s", "cwd": str(repo.path), "gitBranch": "main"}
        shared["timestamp"] = f"2020-03-03T10:00:{number:02}Z"
        use = {"type": "tool_use", "id": f"toolu_{number}", "name": tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": f"toolu_{number}", "content": shown, "is_error": failed}
        lines += [
            shared | {"type": kind, "message": {"content": [block]}}
            for kind, block in (("assistant", use), ("user", result))
        ]
    return "".join(json.dumps(line) + "\n" for line in lines)


FAILS = bash(TEST, 1, "KeyError: 'cost'")


def test_an_imported_edit_that_git_threw_away_is_no_part_of_the_fix(sessions, repo, store, person):
    guess, fix = edit(repo, "test_cart.py", "price", "cost"), edit(repo, "cart.py", "cost", "price")
    sessions("one.jsonl", written(repo, FAILS, guess, bash("git restore test_cart.py"), fix, bash(TEST)))
    sync(store, person.place, source="claude")
    assert [change.path for change in list_chains(store, person)[0].fix.files] == ["cart.py"]


def test_an_imported_fix_whose_error_came_back_is_reverted_if_the_tree_lacks_it(sessions, repo, store, person):
    line = repo.read("cart.py").split("\n")[1]
    fix = edit(repo, "cart.py", line, line.replace("cost", "price"))
    sessions("one.jsonl", written(repo, FAILS, fix, bash(TEST), bash("git restore cart.py"), FAILS))
    sync(store, person.place, source="claude")
    check_fixes(store, person.place)
    # A transcript shows no tree, so the import could not tie the second failure to the first.
    found = {chain.status: chain.fix is not None for chain in list_chains(store, person)}
    assert found == {"reverted": True, "open": False}
