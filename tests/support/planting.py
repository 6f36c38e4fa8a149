"""Puts a different value in every place that can hold one."""

from pathlib import Path

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.home import write_private
from hardwon.engine.jobs.sync import sync
from hardwon.engine.memories.notes import find_note
from hardwon.engine.notes.manage import change_notes
from hardwon.engine.notes.review import reject
from hardwon.engine.notes.write import add_note, edit_note
from tests.support.agent import Agent
from tests.support.recorded import transcript


def plant_everywhere(agent, new_value):
    """Return the values by where they were put. The last one is left in the spool."""
    store, repo, planted = agent.store, agent.repo, {}
    person = Caller.at(str(repo.path))

    def value(place):
        planted[place] = new_value()
        return planted[place]

    repo.write("tax.py", f"RATE = '{value('a patch')}'\n")
    repo.write("README.md", f"# {value('a heading')}\n\nAbout {value('a doc')}.\n")
    repo.commit(f"Charge {value('a subject')}\n\nBecause of {value('a commit message')}.")
    write_private(store.home.config_file, b"sources.conversations = true")
    agent.report(f"echo {value('a command')}")
    agent.report(f"./job.sh {value('a failure that is no chain')}", 1)
    agent.report("./deploy.sh", 1, f"talking to {value('an excerpt')}\nfatal: refused")
    agent.write(f"{value('a path')}.txt", "plain\n")
    agent.other(value("a session id")).report("ls")
    repo.git("checkout", "-qb", value("a branch"))
    agent.report("git status")
    repo.git("checkout", "-q", "main")

    crash = (
        f'Traceback (most recent call last):\n  File "job.py", line 1\nValueError: {value("an error and its recall")}'
    )
    agent.report("pytest job.py", 1, crash)
    agent.write("guess.txt", value("a failed attempt") + "\n")
    agent.report("pytest job.py", 1, crash)
    agent.write("cure.txt", value("a fix") + "\n")
    repo.write("tax.py", value("a change found in the tree") + "\n")
    agent.report(f"pip install {value('a command in a fix')}")
    agent.report("pytest job.py")
    assert agent.other("later").report("pytest job.py", 1, crash)

    text = transcript("session", repo.path).replace("discount", value("a transcript"))
    text = text.replace("the failing test", value("a turn"))
    write_private(str(Path.home() / ".claude/projects/p/one.jsonl"), text.encode())
    sync(store, person.place)

    add_note(store, person, Draft(f"About {value('a headline')}"))
    add_note(store, person, Draft("A body", f"mentions {value('a body')}", tags=(value("a tag"),)))
    add_note(store, person, Draft("Labels", paths=(value("a note's path"),), triggers=(value("a trigger"),)))
    add_note(store, person, Draft("Elsewhere", platforms=(value("a platform"),)))
    edit_note(store, person, add_note(store, person, Draft(value("an old version"))).id, Draft("Reworded"))
    change_notes(store, person, "archive", [add_note(store, person, Draft(value("an archived note"))).id])
    add_note(store, person.as_agent(), Draft(value("a candidate")))
    rejected = add_note(store, person.as_agent(), Draft(value("a rejected note")))
    reject(store, person, [find_note(store, person, rejected.id)])

    with store.writing():
        Agent(repo).report(f"echo {value('the spool')}")
    return planted
