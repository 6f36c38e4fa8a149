"""The `hardwon` command, which loads only the subcommand that was asked for."""

import atexit
import errno
import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from hardwon import __version__
from hardwon.console.cli.context import Context, working_directory
from hardwon.console.cli.guesses import advice_for
from hardwon.console.cli.help import write_overview
from hardwon.console.cli.options import accepting_yes
from hardwon.console.cli.prose import say
from hardwon.console.cli.usage_errors import TYPED, WrongUsage, in_one_line
from hardwon.engine.base.errors import READ_ONLY_HINT, HardwonError

# Each command's module in this package, which defines it under the name `COMMAND_command`.
COMMANDS = {
    "audit": "audit",
    "brief": "brief",
    "capacity": "retention",
    "chains": "chains",
    "completion": "completion",
    "config": "config",
    "consolidate": "curate",
    "continue": "continuing",
    "curate": "curate",
    "demo": "console",
    "doctor": "doctor",
    "eval": "eval",
    "forget": "forget",
    "gc": "retention",
    "goal": "goal",
    "help": "help",
    "how": "how",
    "import": "sync",
    "log": "log",
    "mcp": "mcp",
    "note": "note",
    "pause": "pause",
    "precheck": "precheck",
    "project": "project",
    "recover": "recover",
    "reject": "review",
    "replay": "replay",
    "resume": "pause",
    "review": "review",
    "scrub": "forget",
    "search": "search",
    "sessions": "sessions",
    "setup": "setup",
    "share": "share",
    "show": "show",
    "status": "status",
    "sync": "sync",
    "why": "why",
}
_READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM)
_DISK_FULL = (errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC))


class _LazyGroup(click.Group):
    """Lists its commands, and answers a wrong guess at one, without loading any."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"hardwon.console.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return accepting_yes(command)

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_overview(formatter)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[TYPED] = list(args)
        with in_one_line(ctx):
            return super().parse_args(ctx, args)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        ctx.meta[TYPED] = list(args)
        if not ctx.resilient_parsing and (advice := advice_for(args)):
            raise WrongUsage(advice)
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with in_one_line(ctx):
                return super().invoke(ctx)
        except HardwonError as error:
            say(f"hardwon: {error}", err=True)
        except OSError as error:
            where = os.path.dirname(str(error.filename or "")) or ctx.obj.home.data
            is_refused = error.errno in _READ_ONLY and where.startswith(ctx.obj.home.data)
            if not (is_refused or error.errno in _DISK_FULL):
                raise
            remedy = READ_ONLY_HINT if is_refused else "Free some space."
            say(f"hardwon: Cannot write in {where} ({error.strerror}). {remedy}", err=True)
        raise click.exceptions.Exit(1)


@click.group(cls=_LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-C",
    "directory",
    type=click.Path(exists=True, file_okay=False),
    metavar="DIR",
    help="Use the project of DIR instead of the working directory's.",
)
@click.version_option(__version__, "--version", "-V", "-v", message="hardwon %(version)s")
@click.pass_context
def hardwon(ctx: click.Context, directory: str | None) -> None:
    ctx.obj = Context(os.path.abspath(directory) if directory else working_directory())
    ctx.call_on_close(ctx.obj.close)
    if ctx.invoked_subcommand is not None:
        return
    if sys.stdin.isatty() and sys.stdout.isatty() and not ctx.obj.is_agent:
        from hardwon.console.cli.console import open_console

        open_console(ctx.obj)
    else:
        from hardwon.console.cli.status import status_command

        ctx.invoke(status_command)


def main() -> None:
    # The default would scan an import's short-lived records over and over.
    gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):
        # Stored text is Unicode, and the terminal may not be.
        if hasattr(stream, "reconfigure"):
            # Windows would write to a pipe in a legacy code page, where agents and scripts read UTF-8.
            stream.reconfigure(encoding="utf-8" if sys.platform == "win32" else None, errors="replace")
    # Python would otherwise search every module's objects for garbage as it exits.
    atexit.register(gc.freeze)
    hardwon(prog_name="hardwon")
