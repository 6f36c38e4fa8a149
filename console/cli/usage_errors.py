"""Turns wrong usage into one line that names the command to type."""

import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import click

from hardwon.console.cli.guesses import advice_for
from hardwon.console.cli.prose import wrapped
from hardwon.engine.base.text import one_line, plain

# The key in a context's `meta` of the arguments as they were typed: once the command is found, from its name on.
TYPED = "hardwon.typed"
# By our own flag or subcommand, what other tools call it.
_OTHER_NAMES = {
    "--all-projects": "-a -A --all -g --global --everywhere",
    "--json": "--format --output -o --porcelain",
    "--yes": "-f --force",
    "--limit": "--max-count --max --count --last --tail --top -k -l",
    "--since": "--after --from --today --yesterday",
    "--until": "--before --to",
    "--client": "--agent --tool --author",
    "--in": "--with --client --agent --to",
    "--kind": "--type -t --category",
    "--path": "--file",
    "--headline": "--title",
    "--keyword": "--exact -F",
    "--markdown": "--md",
    "--undo": "--remove --uninstall",
    "list": "ls",
    "show": "view get cat info inspect",
    "add": "new create",
    "edit": "update",
    "remove": "rm delete",
    "done": "close complete finish",
    "restore": "unarchive",
    "status": "list ls",
    "accept": "approve keep",
    "reject": "deny decline dismiss",
    "alias": "rename",
}
_DIRECTORY_FLAGS = ("-C", "--cwd", "--dir", "--directory", "--repo", "-R", "--project")


class WrongUsage(click.ClickException):
    exit_code = 2

    def show(self, file: IO[Any] | None = None) -> None:
        click.echo(wrapped(f"hardwon: {one_line(plain(self.message), 600)}", err=True), file, err=True)


@contextmanager
def in_one_line(root: click.Context) -> Iterator[None]:
    try:
        yield
    except click.exceptions.NoArgsIsHelpError:
        raise
    except (click.UsageError, WrongUsage) as error:
        advice = error.message if isinstance(error, WrongUsage) else _explained(error, error.ctx or root)
        # Without it, the command that is named would act on another project.
        if directory := root.params.get("directory"):
            advice = advice.replace("`hardwon ", f"`{_line(['-C', directory])} ")
        raise WrongUsage(advice) from None


def unknown_command(ctx: click.Context, name: str) -> str:
    assert isinstance(ctx.command, click.Group)
    known = ctx.command.list_commands(ctx)
    fact = f"There is no command {' '.join([*_names(ctx), name])!r}."
    if near := _nearest(name, known):
        return f"{fact} Did you mean `{ctx.command_path} {near}`?"
    if ctx.parent:
        return f"{fact} It has {', '.join(known)}."
    return f"{fact} `hardwon help` lists the commands, and `hardwon search {shlex.quote(name)}` searches."


def _explained(error: click.UsageError, ctx: click.Context) -> str:
    message, typed = error.format_message(), ctx.meta[TYPED]
    if isinstance(error, click.NoSuchOption):
        return _unknown_flag(ctx, error.option_name, typed)
    if message.startswith("No such command"):
        return _misplaced_word(ctx, _after(ctx))
    if message.startswith("Got unexpected extra") and (advice := _extra_words(ctx, _after(ctx))):
        return advice
    if isinstance(error, click.BadParameter) and error.param and isinstance(error.param.type, click.Choice):
        choices = list(error.param.type.choices)
        wrong = next((word for word in typed if message.count(f"{word!r} is not")), "")
        if near := wrong and _nearest(wrong, choices):
            return f"There is no {wrong!r}. Did you mean `{_line(near if word == wrong else word for word in typed)}`?"
    return f"{message.rstrip('.')}. {_see_help(ctx) if ctx.parent else ''}"


def _misplaced_word(ctx: click.Context, words: list[str]) -> str:
    """Answer a word that stands where a command should."""
    name = next((word for word in words if not word.startswith("-")), words[0])
    if name == "help":
        return f"Run `{ctx.command_path} --help`."
    if ctx.info_name == "config" and "." in name:
        key, _, value = name.partition("=")
        values = [value] if value else words[1:]
        return f"Did you mean `{_line(['config', 'set' if values else 'get', key, *values])}`?"
    if ctx.info_name == "note" and (" " in name or len(words) > 3):
        return advice_for(["remember", *words])
    if ctx.parent is None and name in ("edit", "pin", "unpin", "archive", "restore", "publish"):
        return f"Did you mean `{_line(['note', *words])}`?"
    return unknown_command(ctx, name)


def _extra_words(ctx: click.Context, words: list[str]) -> str:
    names = [parameter.name for parameter in ctx.command.params if isinstance(parameter, click.Argument)]
    if not names and words and (instead := _as_value(ctx, words[0])):
        return f"Did you mean `{ctx.command_path} {' '.join([instead, *words[1:]])}`?"
    if names not in (["text"], ["title"]) or any(word.startswith("-") for word in words[:2]):
        return ""
    count = next((place for place, word in enumerate(words) if word.startswith("-")), len(words))
    return f"Put quotes around the words: `{ctx.command_path} {shlex.join([' '.join(words[:count]), *words[count:]])}`."


def _unknown_flag(ctx: click.Context, flag: str, typed: list[str]) -> str:
    own = [
        name for parameter in ctx.command.params if not getattr(parameter, "hidden", False) for name in parameter.opts
    ]
    fact = f"There is no flag {flag} here."
    if flag in _DIRECTORY_FLAGS:
        return f"To name another project, put -C and its folder first, as in `{_line(['-C', 'DIR', *_names(ctx)])}`."
    if ctx.parent is None:
        return advice_for(typed) or _flag_before_command(ctx, flag, typed)
    if flag[1:].isdigit() and "--limit" in own:
        count = next(word[1:] for word in typed if word.startswith(flag))
        return f"{fact} Did you mean `{ctx.command_path} -n {count}`?"
    if flag == "--dry-run" and "--yes" in own:
        return f"{fact} `{ctx.command_path}` shows its plan, and changes nothing until you agree."
    if instead := _as_value(ctx, flag.lstrip("-")):
        return f"{fact} Did you mean `{ctx.command_path} {instead}`?"
    if near := _nearest(flag, [name for name in own if name.startswith("--")]):
        return f"{fact} Did you mean {near}?"
    return f"{fact} `{ctx.command_path}` takes {', '.join(name for name in own if name.startswith('--')) or 'none'}."


def _as_value(ctx: click.Context, word: str) -> str:
    """Return how to give a word that was typed as a flag, if it is a subcommand or one of a parameter's choices."""
    for parameter in ctx.command.params:
        if word in getattr(parameter.type, "choices", ()):
            return word if isinstance(parameter, click.Argument) else f"{parameter.opts[0]} {word}"
    return word if word in getattr(ctx.command, "commands", ()) else ""


def _flag_before_command(ctx: click.Context, flag: str, typed: list[str]) -> str:
    assert isinstance(ctx.command, click.Group)
    commands = ctx.command.list_commands(ctx)
    start = next((place for place, word in enumerate(typed) if word.startswith(flag)), 0)
    end = next((place for place, word in enumerate(typed) if place > start and word in commands), 0)
    if end:
        return f"Flags go after the command: `{_line([*typed[:start], *typed[end:], *typed[start:end]])}`."
    if flag == "--json":
        return "--json goes after a command, as in `hardwon status --json`."
    return f"There is no flag {flag} here. `hardwon help` lists the commands."


def _nearest(word: str, known: list[str]) -> str:
    """Return our own name for `word`: by the table, by how either starts, or by spelling."""
    from difflib import get_close_matches

    folded = word.lower()
    renamed = [name for name in known if word in _OTHER_NAMES.get(name, "").split()]
    longer = [name for name in known if name.startswith(folded) and len(folded.strip("-")) > 1]
    parts = [name for name in known if name in folded.replace("_", "-").split("-") or folded.startswith(name)]
    # Without their dashes, which would make any two flags look alike.
    bare = {name.lstrip("-"): name for name in known}
    spelt = [bare[name] for name in get_close_matches(folded.lstrip("-"), bare, 1, 0.75)]
    return next(iter(renamed + longer + parts + spelt), "")


def _names(ctx: click.Context) -> list[str]:
    """Return the words that name the context's command, such as `note` and `add`."""
    return [*_names(ctx.parent), str(ctx.info_name)] if ctx.parent else []


def _after(ctx: click.Context) -> list[str]:
    """Return what was typed after the name of the context's command."""
    typed: list[str] = ctx.meta[TYPED]
    for name in _names(ctx):
        typed = typed[typed.index(name) + 1 :]
    return typed


def _example(ctx: click.Context) -> str:
    """Return the first example in the command's help. A test holds that each has one."""
    return next(line.strip() for line in (ctx.command.help or "").partition("Example:")[2].splitlines() if line.strip())


def _see_help(ctx: click.Context) -> str:
    return f"An example is `{_example(ctx)}`, and `{ctx.command_path} --help` says more."


def _line(words: Iterable[str]) -> str:
    return shlex.join(["hardwon", *words])
