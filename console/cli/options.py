"""Flags that mean the same on every command."""

import click

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
yes = click.option("--yes", "-y", is_flag=True, help="Answer yes to the confirmation.")
all_projects = click.option("--all-projects", is_flag=True, help="List every project, not only this one.")
limit = click.option(
    "--limit", "-n", type=click.IntRange(0, 10**9), default=50, show_default=True, metavar="N", help="0 lists all."
)

# Only so that a shell completes it: each command words its own refusal of a file.
PATH = click.Path(readable=False)


def accepting_yes(command: click.Command) -> click.Command:
    """Let a script pass `--yes` to any command, so that one which starts to ask does not break it."""
    is_runnable = getattr(command, "invoke_without_command", True)
    if is_runnable and not any("--yes" in parameter.opts for parameter in command.params):
        command.params.append(click.Option(["--yes", "-y"], is_flag=True, hidden=True, expose_value=False))
    for inner in getattr(command, "commands", {}).values():
        accepting_yes(inner)
    return command


def refuse_group_flags(ctx: click.Context) -> None:
    """A flag before a subcommand would be ignored in silence."""
    for parameter in ctx.command.params:
        if parameter.name and ctx.get_parameter_source(parameter.name) is click.core.ParameterSource.COMMANDLINE:
            raise click.UsageError(f"Put {parameter.opts[0]} after `{ctx.invoked_subcommand}`.")
