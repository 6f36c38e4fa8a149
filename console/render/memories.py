"""The details of a memory of any kind, read with whatever belongs to it."""

from dataclasses import replace

from hardwon.console.render.blocks import Document, Prose, Rule
from hardwon.console.render.chains import chain_heading
from hardwon.console.render.diff import Diff, patch
from hardwon.console.render.events import entry_document, entry_text
from hardwon.console.render.export import chain_markdown, chain_text, entry_markdown
from hardwon.console.render.notes import note_document, note_markdown, note_text
from hardwon.console.render.text import short_id
from hardwon.engine.access.caller import Caller
from hardwon.engine.memories.lookup import Memory, find_memory
from hardwon.engine.memories.notes import note_history
from hardwon.engine.memories.pages import Row, RowPosition, patches_of
from hardwon.engine.memories.records import ChainRecord, EventRecord, NoteRecord
from hardwon.engine.search.links import link_tree
from hardwon.engine.store.store import Store


def read_document(store: Store, caller: Caller, memory_id: str) -> Document:
    with store.reading():
        memory = find_memory(store, caller, memory_id)
        if isinstance(memory, NoteRecord):
            return note_document(memory, link_tree(store, caller, memory.id), note_history(store, caller, memory))
        if isinstance(memory, ChainRecord):
            return _chain_document(memory)
        patches = patches_of(store, caller, memory.id)
    document = entry_document(Row(RowPosition(memory.id), memory, isinstance(memory, EventRecord) and memory.rejected))
    diffs = [block for change in patches for block in (Prose(), Diff(change))]
    text = "\n\n".join(filter(None, (document.text, patch(patches))))
    return replace(document, blocks=(*document.blocks, *diffs), text=text)


def _chain_document(chain: ChainRecord) -> Document:
    blocks = [Prose(chain.command, "strong", "$ "), *chain_heading(chain)[:-1]]
    if chain.fix:
        blocks += [Rule("Passed after"), *(Prose(command, "strong", "$ ") for command in chain.fix.commands)]
        blocks += map(Diff, chain.fix.files)
    return Document(chain.id, f"Chain {short_id(chain.id)}", tuple(blocks), chain_text(chain))


def text_to_copy(memory: Memory, *, markdown: bool) -> str:
    if isinstance(memory, NoteRecord):
        return note_markdown(memory) if markdown else note_text(memory)
    if isinstance(memory, ChainRecord):
        return chain_markdown(memory) if markdown else chain_text(memory)
    return entry_markdown(memory) if markdown else entry_text(memory)
