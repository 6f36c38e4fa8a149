"""Switches the console to another project."""

from collections.abc import Awaitable, Callable

from rich.text import Text

from hardwon.console.actions import Hint
from hardwon.console.dialogs.base import Dialog
from hardwon.console.render.blocks import Prose
from hardwon.console.render.text import age, fit, has_words, inline
from hardwon.console.screen import ConsoleScreen
from hardwon.console.widgets.row_list import RowList
from hardwon.engine.api.handle import Handle
from hardwon.engine.api.projects import Project, Projects
from hardwon.engine.api.records import to_datetime
from hardwon.engine.base.errors import HardwonError

_ALL = Project(0, "All projects")
_MAX_NAME = 30
_MIN_HEIGHT = 8


class ProjectDialog(Dialog[RowList[Project]]):
    """`switch` gives the console another handle. An archived project is listed only once its name is typed."""

    def __init__(self, opener: ConsoleScreen, switch: Callable[[Handle], Awaitable[None]]) -> None:
        super().__init__(opener, RowList(opener.context, self._draw))
        self._switch = switch
        self._projects: list[Project] = []
        self._shown: int | None = None

    async def on_mount(self) -> None:
        self.body.set_title("Projects")
        self.status_bar.open_prompt("/", "", "type to find a project", self._filter)
        try:
            self._projects, self._shown = await self.context.backend.read(_read_projects, self.context.handle)
        except HardwonError as error:
            self.body.set_notice(Prose(str(error)))
            return
        self.body.set_notice(Prose("No project matches."))
        self.body.styles.max_height = max(len(self._projects) + 2, _MIN_HEIGHT)
        self._filter("")

    def _filter(self, text: str) -> None:
        words = text.split()
        found = [p for p in self._projects if has_words(f"{p.name} {p.root}", text)]
        found = [project for project in found if words or not project.archived or project.seq == self._shown]
        if words:
            found.sort(key=lambda project: not has_words(project.name, text))
        # Like a window switcher, it starts on the latest one that is not in view.
        others = (at for at, project in enumerate(found) if project.seq not in (self._shown, _ALL.seq))
        hidden = 0 if words else len(self._projects) - len(found)
        self.body.set_status(f"{hidden} archived: type a name" if hidden else "")
        self.body.set_rows(found, 0 if words else next(others, 0))

    def _draw(self, project: Project, width: int) -> Text:
        used = f"{age(to_datetime(project.used_at), self.context.now())} ago" if project.used_at else ""
        remark = "archived" if project.archived else used
        if project.seq == self._shown:
            remark = "in view"
        names = min(_MAX_NAME, max(Text(inline(other.name)).cell_len for other in self._projects)) + 2
        name = fit(Text(inline(project.name), "strong" if project.seq == self._shown else ""), names)
        folder = fit(Text(inline(project.root), "muted"), width - names - 11)
        return Text.assemble(name, folder, fit(Text(remark, "muted"), 11, right=True))

    def hints(self) -> list[Hint]:
        return [("pane.open", "switch"), ("pane.back", "close")]

    def drop_forgotten_text(self) -> None:
        self.close()

    async def action_pane_open(self) -> None:
        project, handle = self.body.current, self.context.handle
        if project is None:
            return
        self.close()
        if project is _ALL:
            await self._switch(handle.in_all_projects())
        elif project.seq != self._shown:
            await self._switch(Projects(handle).open(project))


def _read_projects(handle: Handle) -> tuple[list[Project], int | None]:
    """Return the rows, and the number of the one that is in view."""
    projects = Projects(handle)
    return [_ALL, *projects.listed()], _ALL.seq if handle.all_projects else projects.own_seq()
