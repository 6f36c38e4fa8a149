"""Sixteen hooks write during a sync, a forget and an open console."""

import itertools
import os
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from hardwon.engine.store.spool import read_drops, spooled_files
from tests.console.terminal import Terminal
from tests.faults.processes import ROUNDS, answer, command
from tests.faults.stores import assert_whole, leave_transcripts, picture
from tests.support.agent import Agent, run_hook
from tests.support.cli import ask
from tests.support.disk import on_disk

WRITERS = 16


def test_every_event_is_stored_exactly_once(agent, repo, store):
    for number in range(20):
        agent.report(f"echo zebra-crossing {number}")
    store.close()
    leave_transcripts(repo, 5 * ROUNDS)
    Agent(repo).report("ls")
    is_over, sent = threading.Event(), []

    def write(writer):
        for number in itertools.count():
            line = f"echo writer {writer} call {number}"
            call = {"session_id": f"s{writer}", "cwd": str(repo.path), "tool_use_id": f"toolu_{writer:012}{number:012}"}
            call |= {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": line}}
            # A client with two registrations reports a call twice.
            for _ in range(1 + (number == writer % 4)):
                run_hook(call | {"tool_response": {"stdout": "", "stderr": ""}})
            sent.append(line)
            if is_over.wait(0.8 / ROUNDS) and number >= ROUNDS:
                return

    with (
        Terminal(command("hardwon"), cwd=repo.path, env=os.environ) as console,
        ThreadPoolExecutor(WRITERS + 2) as pool,
    ):
        console.expect("zebra-crossing")
        writers = [pool.submit(write, writer) for writer in range(WRITERS)]
        jobs = [pool.submit(answer, repo, *w) for w in (["sync", "--no-embed"], ["forget", "zebra-crossing", "--yes"])]
        try:
            while not all(job.done() for job in jobs):
                console.drain(0.05)
        finally:
            is_over.set()
        while not all(writer.done() for writer in writers):
            console.drain(0.05)
        synced, forgotten, *_ = (job.result() for job in (*jobs, *writers))
        Agent(repo).report("echo the-very-last")
        console.expect("the-very-last")
        console.send("q")
        assert console.finish() == 0
    ask(repo, "status")
    assert_whole()
    events = picture()["events"]
    assert (read_drops(store.home), spooled_files(store.home)) == ([], [])
    assert Counter(event[3] for event in events if "writer" in event[3]) == Counter(sent)
    assert synced["added"]["command"] == 5 * ROUNDS * 7
    assert len(events) == len(sent) + sum(synced["added"].values()) + 2
    assert (forgotten["erased"], on_disk(store.home.data, ["zebra-crossing"])) == (True, [])
