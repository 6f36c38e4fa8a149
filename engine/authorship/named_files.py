"""Finds the file that a person means, from a whole path or its end, in their own project or another."""

import os

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import one_line
from hardwon.engine.git.changes import tracked_files_ending
from hardwon.engine.git.place import Place
from hardwon.engine.memories.projects import list_projects
from hardwon.engine.store.store import Store


def in_project_of(store: Store, caller: Caller, file: str) -> Caller:
    """The person may name a file of any project, from wherever they are."""
    if caller.is_agent or not os.path.isfile(file):
        return caller
    there = caller.in_directory(store, os.path.dirname(os.path.abspath(file)))
    return there if there.project(store) is not None else caller


def existing_path(place: Place, directory: str, typed: str) -> str:
    """Return a path from the root, or "" if there is no such file."""
    for folder in (directory, place.root):
        full = os.path.join(os.path.realpath(folder), os.path.expanduser(typed))
        if os.path.lexists(full):
            parent, name = os.path.split(os.path.normpath(full))
            return place.relative(os.path.join(os.path.realpath(parent), name)) or "."
    return ""


def only_file_named(place: Place, name: str) -> str:
    """Compilers and test runners print only the end of a path. Return "" if no file has that."""
    found = tracked_files_ending(place.root, name) if place.repository and "\0" not in name else []
    if len(found) > 1:
        raise HardwonError(f"{one_line(name, 80)!r} could be any of {one_line(', '.join(found), 400)}. Name one.")
    return found[0] if found else ""


def in_any_project(store: Store, caller: Caller, name: str) -> tuple[Caller, str] | None:
    """For the person, outside any project or across all of them: return the one project that has it, and its path."""
    if caller.is_agent or (caller.has_project and not caller.all_projects):
        return None
    places = [project.place for project in list_projects(store, caller) if os.path.isdir(project.root)]
    paths = ((place, existing_path(place, place.root, name) or only_file_named(place, name)) for place in places)
    found = [(place, path) for place, path in paths if path]
    if len(found) > 1:
        whole = ", ".join(os.path.join(place.root, path) for place, path in found)
        raise HardwonError(f"{one_line(name, 80)!r} could be any of {one_line(whole, 400)}. Name one.")
    return (Caller(found[0][0], is_agent=False), found[0][1]) if found else None
