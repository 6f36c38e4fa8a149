"""The top of the screen: a tab for each view, the project, and how capture is doing."""

from datetime import datetime

from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

from hardwon.console.actions import VIEWS
from hardwon.console.context import AppContext
from hardwon.console.render.text import age, fit, inline
from hardwon.console.widgets.pane import ActionRequested
from hardwon.engine.api.first_run import ALL_READ
from hardwon.engine.base.text import listed

# Some text, and the action that a click on it asks for.
Part = tuple[Text, str]

# What the project and the capture state need beside each form of the tabs, with a count of candidates.
_WIDE_STATUS_CELLS, _NARROW_STATUS_CELLS = 31, 23
_TITLE_CELLS = sum(len(title) for title in VIEWS.values())
# What the tabs need for a count of candidates, a mark on Health and the space at their end.
_BADGE_CELLS = 7


class Header(Widget):
    ALLOW_SELECT = False

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context = context
        self.active = ""
        self._drawn: list[list[Part]] = []

    def update(self) -> None:
        """Repaint only if the words have changed, which keeps an idle console idle."""
        if self._rows() != self._drawn:
            self.refresh()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        """Where every title and the state do not fit side by side, the state has a row of its own."""
        return 1 if width >= _TITLE_CELLS + 2 * len(VIEWS) + _NARROW_STATUS_CELLS else 2

    def _rows(self) -> list[list[Part]]:
        # The form follows from the width alone, so that tabs do not jump about as the state changes.
        width = self.size.width
        if self.size.height > 1:
            tabs = self._narrow_tabs(width - 2 * len(VIEWS) - _BADGE_CELLS)
            return [tabs, [(Text(" "), ""), *self._status(width - 2, " │ ")]]
        is_wide = width >= _TITLE_CELLS + 4 * len(VIEWS) + _WIDE_STATUS_CELLS
        tabs = self._wide_tabs() if is_wide else self._narrow_tabs(_TITLE_CELLS)
        status = self._status(width - _width(tabs) - 1 - is_wide, " │ " if is_wide else " ")
        return [[*tabs, (Text(" " * (width - _width(tabs + status) - 1)), ""), *status]]

    def render_line(self, y: int) -> Strip:
        self._drawn = self._rows()
        line = Text.assemble(*(text for text, _ in self._drawn[y]))
        return self.context.theme.strip(line, self.size.width, under="bar")

    def on_click(self, event: events.Click) -> None:
        edge = 0
        for text, action in self._drawn[event.y]:
            edge += text.cell_len
            if event.x < edge:
                if action:
                    self.post_message(ActionRequested(action))
                return

    def _status(self, room: int, divider: str) -> list[Part]:
        """Return the project and the state, or as much of them as has `room`."""
        handle, capture = self.context.handle, self.context.capture
        project = Text("all projects" if handle.all_projects else inline(handle.name), "strong")
        state = self._state(brief=False)
        if state.cell_len + min(project.cell_len, 12) + len(divider) > room:
            state = self._state(brief=True)
        spare = min(project.cell_len, room - state.cell_len - len(divider))
        action = "view.health" if capture.failing or capture.waiting or capture.store_error or capture.drops else ""
        if spare < min(project.cell_len, 6):
            return [(fit(state, min(room, state.cell_len)), action)]
        return [(fit(project, spare), "app.projects"), (Text.assemble((divider, "border"), state), action)]

    def _wide_tabs(self) -> list[Part]:
        tabs = []
        for name, title in VIEWS.items():
            key = "".join(f"{key} " for key in self.context.keymap.keys(f"view.{name}")[:1])
            tab = Text.assemble((f" {key}", "key"), title, *self._tab_badge(name, " "), " ")
            tabs.append((Text(tab.plain, "tab") if name == self.active else tab, f"view.{name}"))
        return tabs

    def _narrow_tabs(self, room: int) -> list[Part]:
        """Neighbours share one space, and a key touches its title. Those with no `room` for that show only the key."""
        titled = set()
        for name in (self.active, *(name for name in VIEWS if name != self.active)):
            room -= len(VIEWS.get(name, ""))
            titled |= {name} if room >= 0 else set()
        tabs: list[Part] = []
        follows_active = False
        for name, title in VIEWS.items():
            key = "".join(key for key in self.context.keymap.keys(f"view.{name}")[:1] if len(key) == 1)
            is_active = name == self.active
            shown = title if name in titled or is_active or not key else ""
            tab = Text.assemble((key, "key"), shown, *self._tab_badge(name, ""))
            tabs.append((Text(" ", "tab" if is_active or follows_active else ""), f"view.{name}"))
            tabs.append((Text(tab.plain, "tab") if is_active else tab, f"view.{name}"))
            follows_active = is_active
        return [*tabs, (Text(" ", "tab" if follows_active else ""), "")]

    def _tab_badge(self, name: str, gap: str) -> list[tuple[str, str]]:
        capture = self.context.capture
        if name == "review" and capture.pending:
            return [(f"{gap}({capture.pending:,})", "")]
        if name == "health" and capture.failing:
            return [(f"{gap}✗", "bad")]
        return [(f"{gap}◦", "warning")] if name == "health" and capture.waiting else []

    def _state(self, *, brief: bool) -> Text:
        capture, now = self.context.capture, self.context.now()
        if capture.store_error:
            since = self.context.read_at and age(self.context.read_at, now)
            rows = f", {since} old" if brief else f", rows are {since} old"
            problem, style = ("! store busy", "warning") if capture.busy else ("✗ store unusable", "bad")
            return Text(problem + rows if since else problem, style)
        if capture.paused:
            return Text(f"! {capture.paused} paused", "warning")
        if self.context.sample:
            return Text.assemble((" SAMPLE DATA ", "tab"))
        if capture.stopped:
            cause = "" if brief and self.size.width < 100 else f": {capture.stopped}"
            return Text(inline(f"! not capturing{cause}"), "warning")
        if capture.imported is not None:
            is_read = capture.imported == ALL_READ and not brief
            return Text(
                "looking for slips, fixes and notes…" if is_read else f"importing {capture.imported}%", "accent"
            )
        if capture.failing:
            count = len(capture.failing)
            return Text(f"✗ {count} failing" if brief else inline(f"✗ failing: {', '.join(capture.failing)}"), "bad")
        if capture.waiting:
            names = listed([title for title, _ in capture.waiting])
            step = f"{names} waiting for your approval; {self.context.keymap.key('view.health')} says how"
            return Text(
                f"◦ {names if len(capture.waiting) == 1 else len(capture.waiting)} waiting" if brief else f"◦ {step}",
                "warning",
            )
        if capture.connected is None:
            return Text("starting", "muted")
        if capture.last_live_at is None and capture.connected:
            state = Text.assemble(("● connected", "good"), ("" if brief else ", waiting for the first event", "muted"))
        elif capture.last_live_at is None:
            state = Text("◦ no agent" if brief else "◦ no agent connected", "warning")
        else:
            disconnected = ("◦ no agent" if brief else "◦ not connected", "warning")
            lead = ("● capturing", "good") if capture.connected or capture.shell_only else disconnected
            last = "" if brief else f", last {_rounded_age(capture.last_live_at, now)} ago"
            state = Text.assemble(lead, (last, "muted"))
        if capture.embedded is not None and not capture.drops:
            embedding = Text(f"embedding {capture.embedded}%", "muted")
            return embedding if brief else Text.assemble(state, (", ", "muted"), embedding)
        if not capture.drops:
            return state
        dropped = Text(f"! {capture.drops:,} dropped", "warning")
        return dropped if brief else Text.assemble(state, " ", dropped)


def _rounded_age(at: datetime, now: datetime) -> str:
    """Count by tens after ten seconds, since a repaint each second is most of what an idle console costs."""
    seconds = int((now - at).total_seconds())
    return f"{seconds // 10 * 10}s" if 10 < seconds < 60 else age(at, now)


def _width(parts: list[Part]) -> int:
    return sum(text.cell_len for text, _ in parts)
