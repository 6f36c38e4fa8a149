"""The details of a memory of any kind, read with whatever belongs to it."""

from dataclasses import replace

from hardwon.console.render.blocks import Divider, Document, Prose
from hardwon.console.render.chains import chain_heading
from hardwon.console.render.copied_text import chain_markdown, chain_text, entry_markdown
from hardwon.console.render.diff import Diff, unified_diff
from hardwon.console.render.events import entry_document, entry_text
from hardwon.console.render.notes import note_document, note_markdown, note_text
from hardwon.console.render.text import short_id
from hardwon.engine.api.details import Details
from hardwon.engine.api.handle import Handle
from hardwon.engine.api.pages import Row, RowPosition
from hardwon.engine.api.records import ChainRecord, EventRecord, Memory, NoteRecord


def read_document(handle: Handle, memory_id: str) -> Document:
    details = Details(handle).read(memory_id)
    memory = details.memory
    if isinstance(memory, NoteRecord):
        return note_document(memory, details.links, details.versions)
    if isinstance(memory, ChainRecord):
        return _chain_document(memory)
    document = entry_document(Row(RowPosition(memory.id), memory, isinstance(memory, EventRecord) and memory.rejected))
    diffs = [block for change in details.patches for block in (Prose(), Diff(change))]
    text = "\n\n".join(filter(None, (document.text, unified_diff(details.patches))))
    return replace(document, blocks=(*document.blocks, *diffs), text=text)


def _chain_document(chain: ChainRecord) -> Document:
    blocks = [Prose(chain.command, "strong", "$ "), *chain_heading(chain)[:-1]]
    if chain.fix:
        blocks += [Divider("Passed after"), *(Prose(command, "strong", "$ ") for command in chain.fix.commands)]
        blocks += map(Diff, chain.fix.files)
    return Document(chain.id, f"Chain {short_id(chain.id)}", tuple(blocks), chain_text(chain))


def text_to_copy(memory: Memory, *, markdown: bool) -> str:
    if isinstance(memory, NoteRecord):
        return note_markdown(memory) if markdown else note_text(memory)
    if isinstance(memory, ChainRecord):
        return chain_markdown(memory) if markdown else chain_text(memory)
    return entry_markdown(memory) if markdown else entry_text(memory)
