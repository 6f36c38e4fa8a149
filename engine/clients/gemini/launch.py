"""Finds where a session of Gemini CLI started. Its transcript has only a hash of that folder's path."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from hardwon.engine.clients.fields import path, table, tables, text
from hardwon.engine.clients.tails import read_object, read_part

_STATED = re.compile(r"(?:\*\*Workspace Directories:\*\*\s+- |currently working in the directory: )(/.*)")
_PATH_ARGUMENTS = ("file_path", "absolute_path", "dir_path", "path")


def launch_directory(file: str, header: dict[str, Any], messages: Iterator[dict[str, Any]], near: Sequence[str]) -> str:
    """Return nothing if neither the files around a transcript nor its messages tell."""
    wanted = text(header.get("projectHash"))
    known = _registered(Path(file).absolute(), wanted) or next(filter(None, (_hashed(one, wanted) for one in near)), "")
    return known or next(filter(None, (_shown(message, wanted) for message in messages)), "")


def _registered(file: Path, wanted: str) -> str:
    project = next((above.parent for above in file.parents[:2] if above.name == "chats"), None)
    if project is None:
        return ""
    if named_root := read_part(str(project / ".project_root"), 4096).decode("utf-8-sig", "replace").strip():
        return path(named_root)
    slugs = table(read_object(str(project.parent.parent / "projects.json")).get("projects"))
    return next((path(root) for root, slug in slugs.items() if slug == project.name or _hash(root) == wanted), "")


def _shown(message: dict[str, Any], wanted: str) -> str:
    content = text(message.get("content"))
    if content.startswith("<session_context>") and (stated := _STATED.search(content)):
        return path(stated[1].strip())
    for call in tables(message.get("toolCalls")):
        arguments, whole = table(call.get("args")), path(table(call.get("resultDisplay")).get("filePath"))
        named = next(filter(None, (path(arguments.get(name)) for name in _PATH_ARGUMENTS)), "")
        if root := _hashed(whole or named, wanted):
            return root
        if not os.path.isabs(named) and whole.endswith(ending := os.sep + os.path.normpath(named)):
            return whole.removesuffix(ending)
    return ""


def _hashed(inside: str, wanted: str) -> str:
    """Return the folder at or above `inside` that has the hash."""
    folders = map(str, (Path(inside), *Path(inside).parents[-50:])) if os.path.isabs(inside) else ()
    return next((folder for folder in folders if _hash(folder) == wanted), "")


def _hash(folder: str) -> str:
    return hashlib.sha256(folder.encode("utf-8", "replace")).hexdigest()
