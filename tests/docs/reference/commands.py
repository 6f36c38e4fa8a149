"""Lists every command with its arguments, flags and choices, in the order of `hardwon --help`."""

import click

from hardwon.console.cli.help import SECTIONS
from hardwon.console.cli.main import hardwon
from tests.contract.surface import commands

# The page's introduction gives these once.
_COMMON_FLAGS = {"--json", "--yes"}


def lines():
    context = click.Context(hardwon)
    for heading, summaries in SECTIONS.items():
        yield f"\n## {heading}\n"
        for name, summary in summaries.items():
            (path, command), *subcommands = commands(hardwon.get_command(context, name), (name,))
            yield f"- {_synopsis(path, command)}: {summary}"
            yield from (f"  - {_synopsis(path, inner)}" for path, inner in subcommands if not inner.hidden)


def _synopsis(path, command):
    context = click.Context(command)
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    options = [parameter for parameter in command.params if parameter not in arguments and not parameter.hidden]
    words = [*path, *(piece for argument in arguments for piece in argument.get_usage_pieces(context))]
    words += [f"[{_flag(option, context)}]" for option in options if not _COMMON_FLAGS & set(option.opts)]
    return f"`{' '.join(filter(None, words))}`"


def _flag(option, context):
    names = "|".join(sorted(option.opts, key=len))
    return names if option.is_flag else f"{names} {option.make_metavar(context).strip('[]')}"
