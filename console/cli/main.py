"""The `hardwon` command, which loads only the subcommand that was asked for."""

import errno
import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from hardwon import __version__
from hardwon.console.cli.contents import GroupWithContents
from hardwon.console.cli.context import Context, working_directory
from hardwon.console.cli.options import accepting_yes
from hardwon.engine.base.errors import HardwonError

# Each command's module in this package, which defines it under the name `COMMAND_command`.
COMMANDS = {
    "audit": "audit",
    "brief": "brief",
    "capacity": "bounds",
    "chains": "chains",
    "completion": "completion",
    "consolidate": "curate",
    "curate": "curate",
    "demo": "console",
    "doctor": "doctor",
    "eval": "eval",
    "forget": "forget",
    "gc": "bounds",
    "goal": "goal",
    "import": "sync",
    "log": "log",
    "mcp": "mcp",
    "note": "note",
    "pause": "pause",
    "precheck": "precheck",
    "project": "project",
    "recover": "recover",
    "reject": "review",
    "resume": "pause",
    "review": "review",
    "scrub": "forget",
    "search": "search",
    "setup": "setup",
    "share": "share",
    "show": "show",
    "status": "status",
    "sync": "sync",
}
_NO_ROOM = (errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC))


class _LazyGroup(GroupWithContents):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"hardwon.console.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return accepting_yes(command)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HardwonError as error:
            click.echo(f"hardwon: {error}", err=True)
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise
            where = os.path.dirname(str(error.filename or "")) or ctx.obj.home.data
            click.echo(f"hardwon: Cannot write in {where} ({error.strerror}). Free some space.", err=True)
        raise click.exceptions.Exit(1)


@click.group(cls=_LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-C",
    "directory",
    type=click.Path(exists=True, file_okay=False),
    metavar="DIR",
    help="Use the project of DIR instead of the working directory's.",
)
@click.version_option(__version__, message="hardwon %(version)s")
@click.pass_context
def hardwon(ctx: click.Context, directory: str | None) -> None:
    """A local memory for coding agents. With no command, opens the console.

    \b
    Example:
      hardwon setup claude --apply
      hardwon
    """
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
            stream.reconfigure(errors="replace")
    hardwon(prog_name="hardwon")
