"""Opens the console, on the person's store or on sample data."""

import gc
import os
import select
import shutil
import signal
import sys
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.conversations import ask_about_conversations
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import Home

if TYPE_CHECKING:
    from hardwon.console.app import ConsoleApp
    from hardwon.engine.api.continuing import Continuation


def open_console(context: Context, *, view: str = "", all_projects: bool = False) -> None:
    ask_about_conversations(context)
    # Importing makes many objects and no garbage. `_run` turns collection back on.
    gc.disable()
    from hardwon.console.app import ConsoleApp
    from hardwon.console.context import EXPLORE_SAMPLE

    handle = context.handle(all_projects=all_projects).with_project_name()
    while (result := _run(ConsoleApp(handle, view=view))) == EXPLORE_SAMPLE:
        _explore_sample(context.home, "Quit to return to your own project.")
    if result and not isinstance(result, str):
        from hardwon.console.cli.continuing import start_client

        start_client(context, result)


@click.command("demo")
@pass_context
def demo_command(context: Context) -> None:
    """Explore the console on sample data. Your own store is not touched.

    \b
    Example:
      hardwon demo
    """
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise HardwonError("The demo opens the console, which needs a terminal. Run it in one, with no pipe.")
    _explore_sample(context.home, "It is removed when you quit.")


def _explore_sample(home: Home, farewell: str) -> None:
    from hardwon.console.app import ConsoleApp
    from hardwon.engine.api.sample import open_sample

    apps: list[ConsoleApp] = []

    def leave(number: int, _: object) -> None:
        if not os.isatty(0):
            # Textual would wait for ever to write its last words to a terminal that has gone.
            for app in apps:
                _remove_sample(app)
            os._exit(128 + number)
        sys.exit(128 + number)

    # By default these signals would end the process and leave the sample's folder behind.
    for name in ("SIGTERM", "SIGHUP"):
        with suppress(AttributeError):
            signal.signal(getattr(signal, name), leave)
    with open_sample() as handle:
        # The person's theme and keys apply, and even their cache goes to the temporary folder.
        settings = Home(handle.home.data, home.config)
        greeting = f"This is sample data, in a temporary store. {farewell}"
        apps.append(ConsoleApp(handle, home=settings, sample=True, greeting=greeting))
        _run(apps[0])


def _remove_sample(app: "ConsoleApp") -> None:
    # A read that is still running would make the store anew. It may be waiting for a lock that this thread holds.
    closing = threading.Thread(target=app.context.backend.close)
    closing.start()
    closing.join(timeout=2)
    shutil.rmtree(os.path.dirname(app.context.handle.home.data), ignore_errors=True)


def _run(app: "ConsoleApp") -> "str | Continuation | None":
    # What exists by now lives until the end, and scanning it in each collection would delay keys.
    gc.freeze()
    gc.enable()
    # By default, a key waits 5 ms each time that a reading thread has the interpreter.
    sys.setswitchinterval(0.001)
    threading.Thread(target=_end_with_terminal, name="hardwon-terminal", daemon=True).start()
    try:
        result = app.run()
    finally:
        app.context.backend.close()
    if app.return_code:
        raise click.exceptions.Exit(app.return_code)
    return result


def _end_with_terminal() -> None:
    """A terminal can go without a SIGHUP, and Textual would then read the end of its input for ever."""
    if sys.platform != "win32" and hasattr(select, "poll") and os.isatty(0):
        watch = select.poll()
        watch.register(0, select.POLLHUP)
        if any(events & select.POLLHUP for _, events in watch.poll()):
            os.kill(os.getpid(), signal.SIGTERM)
