"""What every command needs: the store, the caller, and the rules for asking the person."""

import os
import sys
from functools import cached_property

import click

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import Home, is_switched_off
from hardwon.engine.clients.markers import agent_marker, agent_session
from hardwon.engine.privacy.open_sessions import why_off_record
from hardwon.engine.store.store import Store

# They say how things stand, and neither store nor quote anything.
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

    @cached_property
    def store(self) -> Store:
        from hardwon.engine.jobs.upkeep import catch_up

        store = Store(self.home)
        catch_up(store)
        return store

    def caller(self, *, all_projects: bool = False) -> Caller:
        if self._subcommand not in _ALWAYS_SERVED and (reason := self.why_session_is_off()):
            raise HardwonError(f"{reason} Hardwon serves and stores nothing in it.")
        caller = Caller.at(self.directory, is_agent=self.is_agent)
        if self.is_agent:
            caller = Caller.at(working_directory(), is_agent=True).in_directory(self.store, self.directory)
        return caller.in_all_projects() if all_projects else caller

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
        if "store" in self.__dict__:
            self.store.close()


pass_context = click.make_pass_decorator(Context)


def confirm(question: str, *, yes: bool) -> bool:
    """Ask before acting on a plan that has been shown. With no terminal, only `--yes` agrees."""
    if yes:
        return True
    if not sys.stdin.isatty():
        click.echo("Nothing was changed. Add --yes to go ahead.", err=True)
        return False
    return click.confirm(question, err=True)
