"""`hardwon config`: the settings in force, and changing the person's own."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.json_output import print_json, print_result
from hardwon.console.cli.prose import say
from hardwon.console.cli.text_output import dim, echo
from hardwon.engine.api.settings import (
    REPOSITORY_FILE,
    Setting,
    check_key,
    editing_settings,
    format_value,
    remove_setting,
    save_setting,
    saved_value,
    settings_in_force,
    typed_value,
)
from hardwon.engine.base.errors import ConfigError


@click.group("config", invoke_without_command=True)
@options.as_json
@click.pass_context
def config_command(ctx: click.Context, as_json: bool) -> None:
    """List the settings in force, and say where each comes from.

    A setting comes from its default, from your own file (user), or from the repository's .hardwon/config.toml.

    \b
    Example:
      hardwon config
      hardwon config set retention.days 90
    """
    if ctx.invoked_subcommand is not None:
        options.refuse_group_flags(ctx)
        return
    context: Context = ctx.obj
    settings = _in_force(context)
    repository_file = os.path.join(context.handle_without_upkeep().root, REPOSITORY_FILE)
    files = {"user": context.home.config_file, "repository": repository_file}
    if as_json:
        print_json({"settings": [asdict(setting) for setting in settings.values()], "files": files})
        return
    for setting in settings.values():
        value = "(hidden from agents)" if setting.value is None else format_value(setting.value)
        source = dim(setting.source) if setting.source == "default" else setting.source
        echo(f"{f'{setting.key} = {value}':48}  {source}")
    echo()
    for source, path in files.items():
        if source == "user" or os.path.exists(path):
            echo(f"{source}: {path}")


@config_command.command("get")
@click.argument("key")
@options.as_json
@pass_context
def get_command(context: Context, key: str, as_json: bool) -> None:
    """Print the value in force. A list has one item on each line.

    \b
    Example:
      hardwon config get retention.days
    """
    check_key(key, context.home.config_file)
    setting = _in_force(context)[key]
    if setting.value is None:
        context.require_person(f"read {key}")
    items = setting.value if isinstance(setting.value, list) else [setting.value]
    lines = [item if isinstance(item, str) else format_value(item) for item in items]
    if as_json:
        print_json(asdict(setting))
    elif lines:
        echo("\n".join(lines))


@config_command.command("set")
@click.argument("key")
@click.argument("words", metavar="VALUE...", nargs=-1, required=True)
@click.option("--add", is_flag=True, help="Add to a list, and keep what it holds.")
@click.option("--remove", is_flag=True, help="Take these items out of a list.")
@options.as_json
@pass_context
def set_command(context: Context, key: str, words: tuple[str, ...], add: bool, remove: bool, as_json: bool) -> None:
    """Change a setting in your own file. Its comments and layout stay.

    Give a list as several words, or with commas between its items. `[]` is the empty list. A folder to
    exclude is saved with its full path.

    \b
    Example:
      hardwon config set sources.github true
      hardwon config set privacy.deny_paths --add customers/
    """
    context.require_person("change a setting")
    check_key(key, context.home.config_file)
    if key == "console.keys":
        raise ConfigError(f"console.keys is a table. Write it under [console.keys] in {context.home.config_file}.")
    value = typed_value(key, words)
    if (add or remove) and (add == remove or not isinstance(value, list)):
        raise click.UsageError("Give one of --add and --remove, and only for a list.")
    if key == "console.theme":
        # It loads Rich.
        from hardwon.themes.palette import load_palette

        load_palette(str(value), Path(context.home.config, "themes"))
    with editing_settings(context.home):
        before = saved_value(context.home, key)
        if isinstance(value, list):
            held = [] if before is None else before
            if key == "privacy.exclude_dirs":
                value = [_full_folder(folder, context.directory, held) for folder in value]
            if add or remove:
                value = _changed_list(key, held, value, add=add)
        save_setting(context.home, key, value)
    # Setting a list replaces it, and what it held may have kept something private.
    lost = (
        [item for item in before if item not in value] if isinstance(before, list) and isinstance(value, list) else []
    )
    dropped = f" It no longer holds {format_value(lost)}." if lost else ""
    _report(context, key, value, f"Set {key} = {format_value(value)}.{dropped}", as_json)
    if key.startswith("privacy.") and not remove:
        say("`hardwon scrub` applies it to what is already stored.", err=True)


@config_command.command("unset")
@click.argument("key")
@options.as_json
@pass_context
def unset_command(context: Context, key: str, as_json: bool) -> None:
    """Take a setting out of your own file, so that its default applies. An unknown key can be taken out too.

    \b
    Example:
      hardwon config unset retention.days
    """
    context.require_person("change a setting")
    with editing_settings(context.home):
        remove_setting(context.home, key)
    _report(context, key, None, f"Your file no longer sets {key}.", as_json)


@config_command.command("path")
@options.as_json
@pass_context
def path_command(context: Context, as_json: bool) -> None:
    """Print where your own file is, or would be.

    \b
    Example:
      hardwon config path
    """
    print_result({"path": context.home.config_file}, context.home.config_file, as_json)


def _in_force(context: Context) -> dict[str, Setting]:
    # The person's settings can be read without the store. An agent's right to read them cannot.
    handle = context.handle() if context.is_agent else context.handle_without_upkeep()
    settings = settings_in_force(context.home, handle.root, is_agent=context.is_agent)
    return {setting.key: setting for setting in settings}


def _full_folder(folder: str, directory: str, held: Any) -> str:
    """In the file, a relative folder starts from every project's root. One that is typed starts from here."""
    is_as_written = folder.startswith("~") or os.path.isabs(folder) or (isinstance(held, list) and folder in held)
    return folder if is_as_written else os.path.normpath(os.path.join(directory, folder))


def _changed_list(key: str, held: Any, items: list[str], *, add: bool) -> list[str]:
    if not isinstance(held, list):
        raise ConfigError(f"{key} is not a list in your file. Set all of it, without --add or --remove.")
    if add:
        return held + [item for item in items if item not in held]
    if missing := [item for item in items if item not in held]:
        raise ConfigError(f"Your {key} does not hold {format_value(missing[0])}. `hardwon config` shows what it does.")
    return [item for item in held if item not in items]


def _report(context: Context, key: str, value: object, text: str, as_json: bool) -> None:
    if as_json:
        print_json({"key": key, "value": value, "path": context.home.config_file})
    else:
        echo(text)
    try:
        setting = _in_force(context).get(key)
    except ConfigError as error:
        echo(f"Warning: the settings cannot be used yet. {error}", err=True)
        return
    if setting and "repository" in setting.source:
        echo(f"With this repository's {REPOSITORY_FILE}, it is {format_value(setting.value)} here.", err=True)
