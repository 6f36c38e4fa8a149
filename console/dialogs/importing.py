"""Imports this project's existing sessions, showing how far it has got, and then offers those of the others."""

from textual import work

from hardwon.console.actions import Hint
from hardwon.console.dialogs.base import ProgressDialog, StoppedError
from hardwon.console.render.blocks import Block, Prose, failure_line
from hardwon.engine.api.conversations import CONVERSATIONS, Conversations
from hardwon.engine.api.embeddings import Embeddings
from hardwon.engine.api.past_sessions import PastSessions
from hardwon.engine.api.sync import SESSIONS, Sync
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import counted, format_counts

_WORDS_ARE_KEPT = (
    "The turns are what you and your agents said, with secrets masked. "
    f"To keep only commands and edits, run `hardwon config set {CONVERSATIONS} false`."
)


class ImportDialog(ProgressDialog):
    RUNNING_TITLE = "Importing your agents' sessions"
    STARTING = "Looking for transcripts…"
    _has_more = False

    def on_mount(self) -> None:
        self.progress = (0, 0)
        self._import()

    @work
    async def _import(self) -> None:
        try:
            title, blocks = await self.context.backend.write(self._run)
        except StoppedError:
            return
        except HardwonError as error:
            title, blocks = "The import stopped", [failure_line(error)]
        self.progress = None
        self.show(title, Prose(), *blocks)
        self.refresh_bindings()

    def _run(self) -> tuple[str, list[Block]]:
        sync = Sync(self.context.handle)
        tally = sync.run(self.report_progress, source=SESSIONS)
        others = PastSessions(self.context.handle).count()
        self._has_more = bool(others.elsewhere)
        more = f"Your other projects have {counted(others.elsewhere, 'session')}. Import those too?"
        offer = [Prose(), Prose(more, "strong")] * self._has_more
        if not any(tally.added.values()) and not sync.count_transcripts():
            elsewhere = Prose("`hardwon import PATH` reads transcripts that are kept elsewhere.", "muted")
            return "Nothing to import", [Prose("No agent has a session of this project."), *(offer or [elsewhere])]
        Embeddings(self.context.handle).start_in_background()
        added = format_counts(+tally.added)
        is_first = tally.added["turn"] and Conversations(self.context.handle).take_first_notice()
        return "Imported", [
            Prose(f"Added {added}." if added else "There was nothing new.", "", "✓ ", "good"),
            *(Prose(f"Skipped {number:,}: {why}", "muted", "  ") for why, number in tally.skipped.items() if number),
            *([Prose(), Prose(_WORDS_ARE_KEPT, "muted")] if is_first else []),
            *offer,
        ]

    def hints(self) -> list[Hint]:
        if self.progress:
            return [("pane.back", "stop")]
        return (
            [("pane.open", "import them"), ("pane.back", "not now")] if self._has_more else [("pane.open", "continue")]
        )

    async def action_pane_open(self) -> None:
        if self.progress is None:
            self.close()
            if self._has_more:
                await self.opener.run_action("begin_import(True)")

    def action_pane_back(self) -> None:
        self.close("The import stopped. The next one carries on from there." if self.progress else "", "warning")
