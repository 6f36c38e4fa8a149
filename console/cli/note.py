"""`hardwon note add` and `note edit`, and the group of all note commands."""

import os
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any, TypeVar

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.note_actions import ACTION_COMMANDS, print_changed
from hardwon.console.cli.prose import say, wrapped
from hardwon.console.cli.text_output import echo
from hardwon.console.editors import chosen_editor, edit_text
from hardwon.engine.api.notes import NO_CUE, AddedNote, Notes, draft_of, from_form, to_form, when_heard
from hardwon.engine.api.records import NoteRecord
from hardwon.engine.base.drafts import CONFIDENCES, NOTE_KINDS, REACHES, Draft, split_headline
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import SHORT_ID, decode

_MAX_INPUT = 1 << 20
_LESSON_FLAGS = ("approach", "symptom", "cause", "retry_when")
Result = TypeVar("Result")


@click.group("note", commands=ACTION_COMMANDS)
def note_command() -> None:
    """Write and manage notes.

    \b
    Example:
      hardwon note add "Store money as Decimal" --kind decision
    """


def _draft_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(
        [
            click.option("--kind", type=click.Choice(NOTE_KINDS), help="A new note is a finding by default."),
            click.option("--headline", help="Without it, the first line of TEXT."),
            click.option("--reach", type=click.Choice(REACHES), help="Naming projects or platforms narrows it."),
            click.option("--project", "projects", multiple=True, metavar="P", help="A project's name or folder."),
            click.option("--platform", "platforms", multiple=True, metavar="P"),
            click.option("--tag", "tags", multiple=True, metavar="T"),
            click.option(
                "--path", "paths", multiple=True, metavar="P", type=options.PATH, help="A file that it is about."
            ),
            click.option("--trigger", "triggers", multiple=True, metavar="PHRASE", help="Words that should find it."),
            click.option("--command", "commands", multiple=True, metavar="PREFIX", help="A command that calls for it."),
            click.option("--evidence", multiple=True, metavar="ID", help="An event, chain or note; or words."),
            click.option("--confidence", type=click.Choice(CONFIDENCES)),
            *(click.option(f"--{name.replace('_', '-')}", help="Part of a lesson.") for name in _LESSON_FLAGS),
        ]
    ):
        command = option(command)
    return command


@note_command.command("add")
@click.argument("text", required=False)
@_draft_options
@click.option("--replaces", metavar="ID", default="", help="The note that this one supersedes.")
@click.option("--from-chain", metavar="ID", help="Start from a lesson drafted from this chain.")
@click.option("--pin", is_flag=True, help="Put it in every session's brief.")
@click.option("--short-term", is_flag=True, help="Archive it after some sessions.")
@options.as_json
@pass_context
def add_command(
    context: Context,
    /,
    text: str | None,
    replaces: str,
    from_chain: str | None,
    short_term: bool,
    pin: bool,
    as_json: bool,
    **fields: Any,
) -> None:
    """Write a note: from TEXT, from stdin with `-`, or in $VISUAL or $EDITOR.

    When an agent runs this, the note is a candidate and waits for review.

    \b
    Example:
      hardwon note add "Totals round half up" --path src/cart/total.py --tag money
    """
    notes = Notes(context.handle())
    notes.require_own_projects(fields["projects"])
    if pin:
        context.require_person("pin a note")
    draft = notes.lesson_from_chain(from_chain) if from_chain else Draft("")
    has_words = text is not None or fields["headline"] or from_chain
    if not has_words and not sys.stdin.isatty():
        text = _read_stdin() or None
    draft = _with_flags(context, draft, text, fields)

    def save(written: Draft) -> AddedNote:
        return notes.add(written, replaces=replaces, short_term=short_term)

    wants_editor = text is None and not fields["headline"] and not context.is_agent
    added = _edit_draft(draft, save) if wants_editor and _can_edit() else save(draft)
    if pin:
        notes.change("pin", [added.id])
    if as_json:
        print_json(asdict(added))
        return
    narrowed = f", narrowed from {added.claimed_reach}" if added.reach != added.claimed_reach else ""
    waits = " It waits for the person's review." if added.status == "pending" else ""
    say(f"Added note {added.id[:SHORT_ID]} with {added.reach} reach{narrowed}.{waits}")
    if added.status == "active":
        echo(wrapped(f"Agents hear it {when_heard(notes.find(added.id))}."))


@note_command.command("edit")
@click.argument("note_id", metavar="ID")
@click.argument("text", required=False)
@_draft_options
@options.as_json
@pass_context
def edit_command(context: Context, /, note_id: str, text: str | None, as_json: bool, **fields: Any) -> None:
    """Change a note: with TEXT or flags, or else in $VISUAL or $EDITOR. Earlier versions are kept.

    \b
    Example:
      hardwon note edit 3fa9c2d1 --confidence low
    """
    context.require_person("edit a note")
    notes = Notes(context.handle())
    note = notes.find(note_id)

    def save(written: Draft) -> NoteRecord:
        return notes.edit(note.id, written, revision=note.revision)

    if text is not None or any(fields.values()):
        edited = save(_with_flags(context, draft_of(note), text, fields))
    elif _can_edit():
        edited = _edit_draft(draft_of(note), save)
    else:
        raise HardwonError("There is no terminal to edit in. Give the new text, or `-` to read it from stdin.")
    print_changed([edited], "Edited" if edited.revision != note.revision else "Nothing changed in", as_json)


def _with_flags(context: Context, draft: Draft, text: str | None, fields: dict[str, Any]) -> Draft:
    given = {name: value for name, value in fields.items() if value and name not in _LESSON_FLAGS}
    if text is not None:
        text = _read_stdin() if text == "-" else text
        headline, body = (fields["headline"], text) if fields["headline"] else split_headline(text)
        given |= {"headline": headline, "body": body}
    if {"reach", "projects", "platforms"} & given.keys():
        draft = replace(draft, reach="", projects=(), platforms=())
    if "paths" in given:
        given["paths"] = tuple(
            path if path == NO_CUE else _resolve_path(context.directory, path) for path in given["paths"]
        )
    lesson = {name: fields[name] for name in _LESSON_FLAGS}
    if any(lesson.values()) and not (draft.kind or fields["kind"]):
        given["kind"] = "lesson"
    return replace(draft, **given).with_lesson(**lesson)


def _resolve_path(directory: str, path: str) -> str:
    """From a subfolder, a path may be typed from there or from the root."""
    from_here = os.path.realpath(os.path.join(directory, path))
    return from_here if os.path.exists(from_here) else path


def _can_edit() -> bool:
    return bool(chosen_editor()) or sys.stdin.isatty()


def _read_stdin() -> str:
    data = sys.stdin.buffer.read(_MAX_INPUT + 1)
    if len(data) > _MAX_INPUT:
        raise HardwonError("That is over 1 MiB of text, and a note is a few lines. Give less.")
    try:
        return decode(data).replace("\r\n", "\n").replace("\r", "\n")
    except ValueError:
        raise HardwonError("The text on stdin is not UTF-8 or UTF-16. Save it as UTF-8.") from None


def _edit_draft(draft: Draft, save: Callable[[Draft], Result]) -> Result:
    """Edit `draft` until `save` takes it. Where it is refused for good, what was typed is printed."""
    text = form = to_form(draft)
    while True:
        text = edit_text(text)
        if not text.strip() or (text == form and not draft.headline):
            raise HardwonError("The note is empty, so nothing was saved.")
        try:
            return save(from_form(text, draft))
        except HardwonError as error:
            if not (sys.stdin.isatty() and click.confirm(f"{error}\nEdit it again?", default=True, err=True)):
                click.echo(f"What you wrote:\n{text}", err=True)
                raise
