"""Every name that a program or a configuration file can depend on."""

from unittest.mock import patch

import click

from hardwon.console.cli.main import hardwon
from hardwon.engine.base.config_parser import DEFAULTS
from hardwon.hooks.mcp.tools import TOOLS
from tests.support.cli import ask

# Each is run in turn on a release's home, for the fields of its answer. Add lines at the end, and change none.
_ASKED = """
status; log; chains; show {resolved}; show {stale}; show {active} --history; show {withheld}; audit; capacity; brief
search test_tax --keyword --explain; search staging --keyword --explain; eval --keyword; precheck; completion bash
note list --status all; note add Hello; note edit {todo} --tag x; note pin {todo}; note link {todo} relates {general}
note publish {todo}; review list; review accept {pending}; reject {withheld} --undo; curate; consolidate
goal list; goal show {goal}; goal add Next; goal claim {item}; goal release {item}; goal done {item}
goal item {goal} More; goal milestone {goal} Later; goal rename {item} Other; goal reopen {item}; goal remove {item}
share status; share; share add more {folder}/more.git; share trust team; share remove team; share delete {general}
forget Gift; forget --list; forget --export {folder}/rules; forget --import {folder}/rules; scrub; gc
sync --no-embed; sync --rebuild; import {files}/shop.hardwon; setup git; pause; resume
project list; project export {folder}/out; project merge billing shop; project forget billing; project alias store
project archive billing; recover; recover --discard
sessions; sessions tax --keyword; continue --in codex --print
how --all; why tax.py; config; config get retention.days; config path; note show {active}
replay {folder}/user/talk.jsonl
"""
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}
# Their keys are data, or explain a ranking that may change.
_TALLIES = ("skipped", "priors", "score", "withheld_counts")


def commands(command=hardwon, path=()):
    """Yield each command and group, with the words that name it."""
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), (*path, name))


def surface():
    from hardwon.console.actions import ACTIONS

    names = {*_command_line(), *_tools(), *(f"action {action.id}" for action in ACTIONS)}
    return names | {f"config {key}: {type(default).__name__}" for key, default in DEFAULTS.items()}


def shapes(world):
    """Return each field of each command's JSON, with its type."""
    found = set()
    with patch("time.time_ns", lambda: world.recorded["at"]):
        for line in map(str.strip, _ASKED.strip().replace("\n", ";").split(";")):
            if line == "precheck":
                world.undo_the_fix()
            found |= set(_fields(ask(world.shop, *world.words(line)), f"json {line} "))
    return found


def _fields(value, where):
    if value is None:
        yield where
    elif where.endswith(" "):
        assert isinstance(value, dict)
    else:
        yield f"{where}: {_TYPES[type(value)]}"
    if isinstance(value, list):
        for item in value:
            yield from _fields(item, f"{where}[]")
    elif isinstance(value, dict) and where.rpartition(".")[2] not in _TALLIES:
        for name, item in value.items():
            yield from _fields(item, f"{where}.{name}")


def missing(recorded, present):
    """Return the recorded lines that no longer hold. A field that was only ever null may have gained a type."""
    return sorted(set(recorded) - present - {line.rpartition(": ")[0] for line in present})


def demands():
    """Return what a caller must give. One more of these breaks a caller as surely as one name less."""
    found = {f"tool {tool.name} {name}" for tool in TOOLS.values() for name in tool.required}
    for path, command in commands():
        found |= {f"{_lead(path)} {name}" for name, parameter in _parameters(command) if parameter.required}
    return found


def _lead(path):
    return " ".join(("hardwon", *path))


def _parameters(command):
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    yield from ((f"argument {number}", argument) for number, argument in enumerate(arguments, 1))
    yield from ((flag, option) for option in command.params if option not in arguments for flag in option.opts)


def _command_line():
    for path, command in commands():
        yield _lead(path)
        for name, parameter in _parameters(command):
            line = f"{_lead(path)} {name}"
            yield line if getattr(parameter, "is_flag", False) else f"{line} VALUE"
            yield from [f"{line} repeats"] if parameter.multiple or parameter.nargs < 0 else []
            yield from (f"{line} = {choice}" for choice in getattr(parameter.type, "choices", ()))


def _tools():
    for tool in TOOLS.values():
        yield f"tool {tool.name}"
        for name, schema in tool.properties.items():
            yield f"tool {tool.name} {name}: {schema['type']}"
            yield from (f"tool {tool.name} {name} = {choice}" for choice in schema.get("enum", ()))
