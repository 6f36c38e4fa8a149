"""Reads a memory in full, for the pane beside a list."""

from hardwon.console.backend import Backend
from hardwon.console.render.blocks import Document, error_line
from hardwon.console.render.memories import read_document
from hardwon.engine.faults import HardwonError


async def details_of(backend: Backend, memory_id: str) -> Document:
    """A memory that cannot be read gives the reason as its details."""
    try:
        return await backend.read(read_document, memory_id)
    except HardwonError as error:
        return Document(blocks=(error_line(error),))
