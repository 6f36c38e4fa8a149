"""The header and the footer: one row each, whose parts can be clicked."""

from collections.abc import Callable, Sequence
from datetime import datetime

from rich.text import Text
from textual import events
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget

from hardwon.console.actions import ActionClicked
from hardwon.console.context import AppContext
from hardwon.console.render.blocks import wrap
from hardwon.console.render.text import age, fit, inline
from hardwon.console.widgets.prompt import Prompt

# Some text, and the action that a click on it asks for.
Part = tuple[Text, str]
# An action's id, alone or with the word that suits the moment.
Hint = str | tuple[str, str]

# What the project and the capture state need beside each form of the tabs, with a count of candidates.
_WIDE_STATUS_CELLS, _NARROW_STATUS_CELLS = 34, 24
_MESSAGE_SECONDS = 8
_MESSAGE_LINES = 4
_LEADS = {"good": "✓ ", "warning": "! ", "bad": "✗ "}


class Bar(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Bar { height: 1; }"

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context = context
        self._drawn: list[Part] = []

    def update(self) -> None:
        """Repaint only if the words have changed, which keeps an idle console idle."""
        if self._parts() != self._drawn:
            self.refresh()

    def sides(self) -> tuple[list[Part], list[Part]]:
        """Return what goes against the left edge, and against the right."""
        raise NotImplementedError

    def _parts(self) -> list[Part]:
        left, right = self.sides()
        return [*left, (Text(" " * (self.size.width - _width(left + right))), ""), *right]

    def render_line(self, y: int) -> Strip:
        self._drawn = self._parts()
        line = Text.assemble(*(text for text, _ in self._drawn))
        return self.context.theme.strip(line, self.size.width, under="bar")

    def on_click(self, event: events.Click) -> None:
        edge = 0
        for text, action in self._drawn:
            edge += text.cell_len
            if event.x < edge:
                if action:
                    self.post_message(ActionClicked(action))
                return


class Header(Bar):
    def __init__(self, context: AppContext, tabs: dict[str, str]) -> None:
        super().__init__(context)
        self._tabs = tabs
        self.active = ""

    def sides(self) -> tuple[list[Part], list[Part]]:
        # The form follows from the width alone, so that tabs do not jump about as the state changes.
        width, names = self.size.width, sum(len(title) for title in self._tabs.values())
        is_wide = width >= names + 4 * len(self._tabs) + _WIDE_STATUS_CELLS
        tabs = (
            self._wide_tabs()
            if is_wide
            else self._narrow_tabs(width >= names + 2 * len(self._tabs) + _NARROW_STATUS_CELLS)
        )
        caller, capture = self.context.backend.caller, self.context.capture
        room = width - _width(tabs) - 1 - is_wide
        project = Text("all projects" if caller.all_projects else inline(caller.place.name), "strong")
        divider = Text(" │ " if is_wide else " ", "border")
        state = self._state(brief=False)
        if state.cell_len + min(project.cell_len, 12) + divider.cell_len > room:
            state = self._state(brief=True)
        spare = min(project.cell_len, room - state.cell_len - divider.cell_len)
        action = "view.health" if capture.failing or capture.store_error or capture.drops else ""
        if spare < min(project.cell_len, 6):
            return tabs, [(fit(state, room, right=True), action), (Text(" "), "")]
        return tabs, [(fit(project, spare), "app.projects"), (Text.assemble(divider, state, " "), action)]

    def _wide_tabs(self) -> list[Part]:
        tabs = []
        for name, title in self._tabs.items():
            key = "".join(f"{key} " for key in self.context.keymap.keys(f"view.{name}")[:1])
            tab = Text.assemble((f" {key}", "key"), title, *self._mark(name, " "), " ")
            tabs.append((Text(tab.plain, "tab") if name == self.active else tab, f"view.{name}"))
        return tabs

    def _narrow_tabs(self, has_titles: bool) -> list[Part]:
        """Neighbours share one space, and a key touches its title."""
        tabs: list[Part] = []
        follows_active = False
        for name, title in self._tabs.items():
            key = "".join(key for key in self.context.keymap.keys(f"view.{name}")[:1] if len(key) == 1)
            is_active = name == self.active
            shown = title if has_titles or is_active or not key else ""
            tab = Text.assemble((key, "key"), shown, *self._mark(name, ""))
            tabs.append((Text(" ", "tab" if is_active or follows_active else ""), f"view.{name}"))
            tabs.append((Text(tab.plain, "tab") if is_active else tab, f"view.{name}"))
            follows_active = is_active
        return [*tabs, (Text(" ", "tab" if follows_active else ""), "")]

    def _mark(self, name: str, gap: str) -> list[tuple[str, str]]:
        capture = self.context.capture
        if name == "review" and capture.pending:
            return [(f"{gap}({capture.pending:,})", "")]
        return [(f"{gap}✗", "bad")] if name == "health" and capture.failing else []

    def _state(self, *, brief: bool) -> Text:
        capture, now = self.context.capture, self.context.now()
        if capture.store_error:
            since = self.context.read_at and age(self.context.read_at, now)
            rows = "" if not since else f", {since} old" if brief else f", rows are {since} old"
            return Text(f"! store busy{rows}", "warning") if capture.busy else Text(f"✗ store unusable{rows}", "bad")
        if capture.paused:
            return Text(f"! {capture.paused} paused", "warning")
        if self.context.sample:
            return Text.assemble((" SAMPLE DATA ", "tab"))
        if capture.stopped:
            cause = "" if brief and self.size.width < 100 else f": {capture.stopped}"
            return Text(inline(f"! not capturing{cause}"), "warning")
        if capture.failing:
            count = len(capture.failing)
            return Text(f"✗ {count} failing" if brief else inline(f"✗ failing: {', '.join(capture.failing)}"), "bad")
        if capture.connected is None:
            return Text("starting", "muted")
        if capture.last_live_at is None:
            waiting = "◦ waiting" if brief else "◦ waiting for the first event"
            state = Text(waiting if capture.connected else "◦ no agent" if brief else "◦ no agent connected", "warning")
        else:
            apart = ("◦ no agent" if brief else "◦ not connected", "warning")
            lead = ("● capturing", "good") if capture.connected or capture.shell_only else apart
            state = Text.assemble(
                lead, ("" if brief else f", last {_rounded_age(capture.last_live_at, now)} ago", "muted")
            )
        if not capture.drops:
            return state
        dropped = Text(f"! {capture.drops:,} dropped", "warning")
        return dropped if brief else Text.assemble(state, " ", dropped)


class Footer(Bar):
    """Shows what is being typed, else the last result, else hints."""

    def __init__(self, context: AppContext, hints: Callable[[], Sequence[Hint]], always: Sequence[Hint] = ()) -> None:
        super().__init__(context)
        self.prompt: Prompt | None = None
        self._hints, self._always = hints, always
        self._message: Text | None = None
        self._expiry: Timer | None = None

    @property
    def has_message(self) -> bool:
        return self._message is not None

    def say(self, message: str, style: str = "good") -> None:
        """Show a result until the next key. Good news also goes by itself."""
        self.dismiss()
        self._message = Text(_LEADS.get(style, "") + inline(message), style)
        if style == "good":
            self._expiry = self.set_timer(_MESSAGE_SECONDS, self.dismiss)
        self.on_resize()

    def dismiss(self) -> None:
        if self._message is None:
            return
        if self._expiry is not None:
            self._expiry.stop()
        self._message = self._expiry = None
        self.on_resize()

    def on_resize(self) -> None:
        # A fault's remedy comes last, so a long message takes more rows rather than lose its end.
        self.styles.height = max(1, len(self._message_lines()))
        self.refresh()

    def _message_lines(self) -> list[Text]:
        if self._message is None:
            return []
        return wrap(self._message, max(20, self.size.width - 3 - _width(self._draw(self._always[:1]))))[:_MESSAGE_LINES]

    def render_line(self, y: int) -> Strip:
        if y == 0:
            return super().render_line(y)
        return self.context.theme.strip(
            Text.assemble(" ", *self._message_lines()[y : y + 1]), self.size.width, under="bar"
        )

    def sides(self) -> tuple[list[Part], list[Part]]:
        width = self.size.width
        if self._message is not None:
            return [(Text.assemble(" ", self._message_lines()[0]), "")], self._draw(self._always[:1])
        hints = self._draw(self._hints())
        if self.prompt is not None:
            room = width - _width(hints) - 2
            return [(Text.assemble(" ", fit(self.prompt.draw(room), room)), "")], hints
        always = self._draw(self._always)
        # Whole hints go, the last first; the first of `always` never does.
        while _width(hints + always) > width and (hints or len(always) > 1):
            (always if len(always) > 1 and len(hints) <= 4 else hints).pop()
        return hints, always

    def _draw(self, hints: Sequence[Hint]) -> list[Part]:
        parts = []
        keymap = self.context.keymap
        for hint in hints:
            action, word = (hint, keymap.actions[hint].hint) if isinstance(hint, str) else hint
            for key in keymap.keys(action)[:1]:
                parts.append((Text.assemble(" ", (key, "key"), f" {word} " if word else ""), action))
        return parts


def _rounded_age(at: datetime, now: datetime) -> str:
    """Count by tens after ten seconds, since a repaint each second is most of what an idle console costs."""
    seconds = int((now - at).total_seconds())
    return f"{seconds // 10 * 10}s" if 10 < seconds < 60 else age(at, now)


def _width(parts: list[Part]) -> int:
    return sum(text.cell_len for text, _ in parts)
