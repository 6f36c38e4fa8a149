"""What every command needs: a handle on the store, and the rules for asking the person."""

import os
import sys
from contextlib import ExitStack
from functools import cached_property

import click

from hardwon.console.cli.prose import say
from hardwon.engine.api.agents import agent_marker, agent_session, why_off_record
from hardwon.engine.api.handle import Handle
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import Home, is_switched_off
from hardwon.engine.base.text import one_line, plain

# They only report the state of things, and neither store nor quote anything.
_ALWAYS_SERVED = ("status", "doctor")


def working_directory() -> str:
    try:
        return os.getcwd()
    except OSError:
        raise HardwonError("The working directory no longer exists. Change to another.") from None


class Context:
    def __init__(self, directory: str) -> None:
        self.directory = directory
        self.home = Home.locate()
        running = click.get_current_context(silent=True)
        self._subcommand = (running and running.find_root().invoked_subcommand) or "status"
        self._marker = agent_marker(subcommand=self._subcommand)
        self.is_agent = self._marker is not None
        self._opened = ExitStack()

    def handle(self, *, all_projects: bool = False) -> Handle:
        """Return the store as whoever runs this command sees it."""
        return self._current_handle.in_all_projects() if all_projects else self._current_handle

    def listing_handle(self, *, all_projects: bool) -> Handle:
        """The same, with a word for the person who lists a folder where nothing has happened."""
        handle = self.handle(all_projects=all_projects)
        if not (all_projects or self.is_agent) and (names := handle.projects_to_suggest()):
            some = one_line(plain(", ".join(names)), 60)
            say(f"Nothing is stored for this folder. Add --all-projects, or go to one of: {some}", err=True)
        return handle

    @cached_property
    def _current_handle(self) -> Handle:
        # `--help` needs none of what upkeep loads.
        from hardwon.engine.api.upkeep import Upkeep

        if self._subcommand not in _ALWAYS_SERVED and (reason := self.why_session_is_off()):
            raise HardwonError(f"{reason} Hardwon serves and stores nothing in it.")
        handle = self.handle_without_upkeep()
        Upkeep(handle).catch_up()
        return handle.in_directory(self.directory) if self.is_agent else handle

    def handle_without_upkeep(self) -> Handle:
        """Leave the store as it is. An agent stays in its working directory, whatever -C names."""
        directory = working_directory() if self.is_agent else self.directory
        handle = Handle.open(self.home, directory, is_agent=self.is_agent)
        self._opened.callback(handle.close)
        return handle

    def why_session_is_off(self) -> str:
        """Return why the agent that runs this command is off the record, or "" if none is."""
        if not self.is_agent:
            return ""
        if is_switched_off():
            return "This session runs under HARDWON_OFF."
        return why_off_record(self.home, agent_session(), working_directory())

    def require_person(self, action: str) -> None:
        """Refuse an action that agents may not take."""
        if self.is_agent:
            raise HardwonError(
                f"Only the person may {action}, and {self._marker} shows that an agent is asking. "
                "Run it in your own terminal."
            )

    def close(self) -> None:
        self._opened.close()


pass_context = click.make_pass_decorator(Context)


def can_ask() -> bool:
    # With stderr redirected, nobody would see the question.
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def confirm(question: str, *, yes: bool) -> bool:
    """Ask before acting on a plan that has been shown. With no terminal, only `--yes` agrees."""
    if yes:
        return True
    if not sys.stdin.isatty():
        say("Nothing was changed. Add --yes to go ahead.", err=True)
        return False
    return click.confirm(question, err=True)
