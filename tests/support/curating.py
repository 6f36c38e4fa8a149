"""Sessions and notes for the curator to work on."""

import os

from hardwon.engine.base.calls import Origin, Turn
from hardwon.engine.base.clock import now
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.home import write_private
from hardwon.engine.capture.recorder import Recorder
from hardwon.engine.memories.notes import find_note
from hardwon.engine.notes.write import add_note
from hardwon.engine.store.events import record_session

TALK, NO_TALK = "sources.conversations = true", "sources.conversations = false"
CHAT = 'models.chat = "ollama:tiny"'
CRASH = "Traceback (most recent call last):\n  File \"cart.py\", line 2, in total\nKeyError: 'cost'\n"


def settings(store, *lines):
    write_private(store.home.config_file, "\n".join(lines).encode())


def say(agent, text, by_person=True):
    at, folder = agent.clock.tick(), str(agent.repo.path)
    origin = Origin("claude", agent.session, at, folder, call_id=os.urandom(4).hex(), live=False)
    Recorder(agent.store).record(Turn(origin, text, by_person=by_person))


def struggle(agent, *guesses, solved=True):
    """Fail, still fail after each guess in the error's file, take each back, and pass after the fix."""
    agent.report("pytest", 1, CRASH)
    broken = agent.repo.read("cart.py")
    for guess in guesses:
        agent.write("cart.py", f"{broken}{guess}\n")
        agent.report("pytest", 1, CRASH)
        agent.write("cart.py", broken)
    if solved:
        agent.edit("cart.py", '"cost"', '"price"')
        agent.report("pytest")


def noted(store, caller, headline, body="", **fields):
    return find_note(store, caller, add_note(store, caller, Draft(headline, body, **fields)).id)


def pass_sessions(store, caller, count):
    project, at = caller.project(store), now()
    with store.writing() as db:
        for _ in range(count):
            record_session(db, project, os.urandom(4).hex(), at + 1)
    while now() <= at + 1:
        pass
