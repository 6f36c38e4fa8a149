"""Real bash, zsh, fish and PowerShell, set up by `setup` and typed at through a terminal."""

import os
import shutil
import time
from pathlib import Path

import pytest

from hardwon.engine.store.spool import spooled_files
from hardwon.hooks.setup import launcher
from tests.real.shells import NAMES, Shell, configure, kind_of, wait_for_writers
from tests.support.agent import Agent
from tests.support.cart import BROKEN, FIXED, TEST
from tests.support.disk import on_disk
from tests.support.isolation import BIN

BASHES = ("bash", "old-bash")
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
AGAIN = {"bash": ". ~/.bashrc", "zsh": ". ~/.zshrc", "fish": "source ~/.config/fish/config.fish", "pwsh": ". $PROFILE"}
HISTORY = {
    "bash": ".bash_history",
    "zsh": ".zsh_history",
    "fish": ".local/share/fish/fish_history",
    "pwsh": ".local/share/powershell/PSReadLine/ConsoleHost_history.txt",
}
# What makes each save its history, with times where it can.
SAVING = {
    "bash": "HISTTIMEFORMAT='%F '; HISTCONTROL=ignoreboth",
    "zsh": "HISTFILE=~/.zsh_history; SAVEHIST=100; setopt extended_history",
    "fish": "",
    "pwsh": "",
}


@pytest.fixture
def logged(hardwon):
    """Return the commands of every project, oldest first."""

    def read():
        wait_for_writers()
        events = hardwon("log", "--all-projects", "--limit", "0")["events"]
        return [event for event in reversed(events) if event["kind"] == "command"]

    return read


def lines(events):
    return [event["command"] for event in events]


@pytest.mark.parametrize("name", NAMES)
def test_a_session_is_recorded_once_and_in_silence(name, repo, hardwon, logged):
    kind = kind_of(name)
    configure(name, before=SAVING[kind])
    (repo.path / "my app").mkdir()
    typed = [
        "sh -c 'exit 3'",
        "sh -c 'exit 3'",
        AGAIN[kind],
        "cd 'my app'",
        "sleep 0.2",
        "echo 'naïve 日本 \\n %s `x` $(y)'",
        "sh -c 'rmdir \"$PWD\"'",
        "echo gone",
    ]
    with Shell(name, repo.path) as shell:
        said = shell.greeting + shell.type(typed[0])
        assert shell.shown == 3
        for line in ("", *typed[1:4], " echo unspoken", "", *typed[4:]):
            said += shell.type(line)
        shell.type(f"cd {repo.path}")
        shell.type(f"echo {TOKEN}")
        shell.leave()

    events = [event for event in logged() if event["command"] != "exit"]
    assert lines(events[:-2]) == typed
    assert [event["exit_code"] for event in events[:2]] == [3, 3]
    assert {event["exit_code"] for event in events[3:]} == {0}
    assert [event["directory"] for event in events[2:5]] == [".", "my app", "my app"]
    assert {(event["client"], event["by"]) for event in events} == {(kind, "person")}
    assert events[4]["duration_ms"] in ((0, 1000) if name == "old-bash" else range(200, 5000))
    assert events[-1]["command"].endswith("<redacted>")
    assert on_disk(os.environ["HARDWON_HOME"], [TOKEN, "unspoken"]) == []
    assert not [word for word in ("hardwon", "Done", "[1]", "rror", "has ended") if word in said]
    # Its own history file holds the same commands.
    assert hardwon("import", Path.home() / HISTORY[kind])["skipped"]["seen live"] >= len(typed)
    assert set(lines(logged())) <= {*lines(events), "exit"}
    assert len(logged()) <= len(events) + 1


@pytest.mark.parametrize("name", ["bash", "zsh", "fish", "pwsh"])
def test_a_fix_made_by_hand_is_recalled_to_an_agent(name, repo, hardwon):
    configure(name, before=SAVING[name])
    with Shell(name, repo.path) as shell:
        shell.type(TEST)
        time.sleep(0.02)
        repo.write("cart.py", repo.read("cart.py").replace(BROKEN, FIXED))
        assert "hardwon" not in shell.type(TEST).lower()
        shell.leave()
    wait_for_writers()

    [chain] = hardwon("chains")["chains"]
    assert (chain["status"], chain["fix"]["files"]) == ("resolved", ["cart.py"])
    repo.git("restore", "cart.py")
    recall = Agent(repo).run(TEST)
    assert f"+ return sum({FIXED}" in recall
    assert "has held" not in recall


@pytest.mark.parametrize(
    ("name", "job", "probe", "expected"),
    [
        *((name, "$!", 'echo "=$? ${PIPESTATUS[*]} $!="', "0 1 0") for name in BASHES),
        ("zsh", "$!", 'echo "=$? $pipestatus $!="', "0 1 0"),
        ("fish", "$last_pid", 'echo "=$status $pipestatus $last_pid="', "0 1 0"),
    ],
)
def test_the_next_command_sees_what_the_last_one_left(name, job, probe, expected, repo):
    configure(name)
    with Shell(name, repo.path) as shell:
        pid = shell.says(f'sleep 0 & wait; echo "={job}="')
        shell.type("false | true")
        assert shell.says(probe) == f"{expected} {pid}"
        if name != "fish":
            shell.type(": first last")
            assert shell.says('echo "=$_="') == "last"
        assert shell.says("jobs | wc -l | sed 's/.*/=&=/'") == "0"
    wait_for_writers()


@pytest.mark.parametrize("name", NAMES)
def test_the_prompt_does_not_wait_for_a_locked_store(name, repo, store, logged):
    configure(name)
    with Shell(name, repo.path) as shell:
        with store.writing():
            shell.type("echo one")
            # A writer that had been waited for would have given up on the store by now.
            assert spooled_files(store.home) == []
        shell.leave()
    assert lines(logged())[:1] == ["echo one"]


def test_powershell_keeps_its_statuses_and_tells_a_cmdlet_from_a_program(repo, logged):
    # As a virtual environment does, it writes before it calls the prompt that was there.
    wrap = "$old = $function:prompt; function prompt { Write-Host -NoNewline '(venv) '; & $old }"
    configure("pwsh", after=f"{wrap}\nSet-StrictMode -Version Latest")
    with Shell("pwsh", repo.path) as shell:
        shell.type("sh -c 'exit 7'")
        assert shell.says('"=$? $LASTEXITCODE $($Error.Count)="') == "False 7 0"
        shell.type("Get-Item nothing")
        shell.type("Get-Item .")
        shell.has_editor = False
        shell.type("Remove-Module PSReadLine")
        shell.type("sh -c 'exit 4'")
        shell.leave()
    assert [event["exit_code"] for event in logged()] == [7, 0, 1, 0, 0, 4]


@pytest.mark.parametrize("name", BASHES)
def test_bash_lives_beside_other_hooks(name, repo, logged):
    # The way of bash-preexec: a trap takes the first command after the prompt for the person's.
    others = """
        preexec() { [[ -n $ready ]] && echo "$BASH_COMMAND" >> ~/seen; ready=; }
        precmd() { theirs=$?; ready=1; }
        trap preexec DEBUG; PROMPT_COMMAND=precmd; set -u; ready= prompts=0
    """
    configure(name, before=others)
    typed = ["false", 'echo "=$theirs="', "alias", "(exit 5)"]
    with Shell(name, repo.path) as shell:
        shell.type(typed[0])
        assert shell.says(typed[1]) == "1"
        shell.type(typed[2])
        assert Path.home().joinpath("seen").read_text().splitlines() == typed[:3]
        shell.type(typed[3])
    assert [(event["command"], event["exit_code"]) for event in logged()] == list(zip(typed, (1, 0, 0, 5), strict=True))


@pytest.mark.parametrize("name", BASHES)
def test_bash_tells_a_repeat_from_a_line_that_it_left_out(name, repo, logged):
    later = 'PROMPT_COMMAND="true; history -a; history -n${PROMPT_COMMAND:+;}$PROMPT_COMMAND"'
    configure(name, before="HISTCONTROL=ignoreboth:erasedups; HISTIGNORE=pwd; alias t='sh -c false'", after=later)
    with Shell(name, repo.path) as shell:
        for line in (
            "t x >/dev/null",
            "t x >/dev/null",
            " t",
            "pwd",
            "",
            "ls -d . && false",
            "ls -d . && false",
            " ls",
        ):
            shell.type(line)
        with Path.home().joinpath(".bash_history").open("a") as history:
            history.write("echo from another terminal\n")
        for line in ("", " true", "fi", "echo done"):
            shell.type(line)
    expected = [("t x >/dev/null", 1)] * 2 + [("ls -d . && false", 1)] * 2 + [("echo done", 0)]
    assert [(event["command"], event["exit_code"]) for event in logged()] == expected


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("bash", "set -euC -o posix; IFS=:; HISTSIZE=1; trap 'echo error' ERR; prompts=0"),
        ("zsh", "setopt no_unset ksh_arrays sh_word_split no_clobber notify; prompts=0"),
    ],
)
def test_strict_options_change_nothing(name, options, repo, logged):
    configure(name, before=options)
    with Shell(name, repo.path) as shell:
        said = shell.greeting + shell.type("echo one") + shell.type("") + shell.type("echo two | cat")
    assert lines(logged()) == ["echo one", "echo two | cat"]
    assert not [word for word in ("hardwon", "rror") if word in said]


def test_bash_keeps_an_array_of_prompt_commands(repo, logged):
    configure("bash", before="PROMPT_COMMAND=(true 'seen=\"$? ${PIPESTATUS[*]}\"')", after="PROMPT_COMMAND+=(false)")
    with Shell("bash", repo.path) as shell:
        shell.type("make nothing 2>&1 | tail -1")
        assert shell.says('echo "=$seen="') == "0 2 0"
        shell.send("sleep 9\r")
        shell.drain(0.3)
        shell.send("\x03")
        shell.await_prompt()
    assert [(event["outcome"], event["exit_code"]) for event in logged()] == [
        ("failed", 0),
        ("passed", 0),
        ("unknown", 130),
    ]


@pytest.mark.parametrize(
    ("name", "variables", "expected"),
    [
        ("fish", {"fish_private_mode": "1"}, []),
        ("zsh", {"CODEX_THREAD_ID": "1"}, []),
        ("bash", {"HARDWON_OFF": "1"}, []),
        # An editor sets this in the person's own terminal.
        ("bash", {"CLAUDECODE": "1"}, ["echo one"]),
    ],
)
def test_private_shells_and_an_agents_are_not_recorded(name, variables, expected, repo, logged):
    configure(name)
    with Shell(name, repo.path, variables=variables) as shell:
        shell.type("echo one")
    assert lines(logged()) == expected


@pytest.mark.parametrize("name", ["bash", "zsh", "fish", "pwsh"])
def test_an_odd_path_works_and_an_uninstalled_hardwon_is_silent(name, repo, tmp_path, monkeypatch, logged):
    # PowerShell takes a backslash for a slash.
    folder = tmp_path / ('it\'s "a=b" $HOME é’' + "\\'" * (name != "pwsh"))
    folder.mkdir()
    monkeypatch.setenv("HARDWON_HOME", str(folder / "home"))
    monkeypatch.setattr(launcher, "_installed_script", lambda name: Path(shutil.copy(BIN / name, folder)))
    configure(name)
    with Shell(name, repo.path, variables={"HARDWON_HOME": ""}) as shell:
        shell.type("echo one")
        wait_for(lambda: lines(logged()) == ["echo one"])
        (folder / "hardwon-hook").unlink()
        said = shell.type("echo two") + shell.type("echo three")
    with Shell(name, repo.path) as shell:
        said += shell.greeting + shell.type("echo four")
    assert not [word for word in ("hardwon", "rror", "such file", "not found") if word in said]


def wait_for(is_done):
    give_up = time.monotonic() + 20
    while not is_done():
        assert time.monotonic() < give_up


@pytest.mark.parametrize("name", ["bash", "old-bash", "zsh", "fish"])
def test_a_line_is_in_no_process_s_arguments_and_no_file(name, repo, tmp_path, logged):
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    configure(name)
    trace = tmp_path / "trace"
    watch = ["strace", "-f", "-y", "-v", "-s", "9999", "-e", "trace=execve,write,pwrite64", "-o", trace]
    with Shell(name, repo.path, through=watch) as shell:
        shell.type(f"true {TOKEN}")
        shell.leave()
    calls = [call for call in trace.read_text().splitlines() if TOKEN in call]
    assert lines(logged())[0] == "true <redacted>"
    assert any("<pipe:" in call for call in calls)
    assert [call for call in calls if not any(to in call for to in ("<pipe:", "</dev/", "_history"))] == []


@pytest.mark.parametrize(
    ("name", "keys", "entry"),
    [
        ("bash", "cat <<END\r#1\rEND", "cat <<END\n#1\nEND"),
        ("zsh", "echo 'a\\\rb'", "echo 'a\\\nb'"),
        ("fish", "echo 'a\\n: \rb'", "echo 'a\\n: \nb'"),
        ("pwsh", "echo 'a`\rb'", "echo 'a`\nb'"),
    ],
)
def test_history_is_read_as_each_shell_saves_it(name, keys, entry, repo, hardwon, logged):
    configure(name, before=SAVING[name], hooked=False)
    # zsh saves these letters with its escape byte.
    typed = ["echo 日本語 ăș—", "ls .", entry]
    with Shell(name, repo.path) as shell:
        for line in (*typed[:2], keys):
            shell.type(line)
        shell.leave()
    copy = shutil.copy(Path.home() / HISTORY[name], Path.home() / ("backup.txt" if name != "pwsh" else "pwsh_history"))
    hardwon("import", copy)
    assert hardwon("import", "--shells")["added"]["command"] == 0
    events = [event for event in logged() if event["command"] != "exit"]
    assert lines(events) == typed
    assert {(event["client"], event["at"] is None) for event in events} == {(name, name == "pwsh")}
