"""Chooses a theme, trying each one on as the cursor reaches it."""

from rich.text import Text

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.context import colour_is_off, themes_folder
from hardwon.console.dialogs.base import Dialog
from hardwon.console.render.text import fit, inline
from hardwon.console.screen import ConsoleScreen
from hardwon.console.theme import ThemeChosen, ThemeStyles
from hardwon.console.widgets.row_list import RowList
from hardwon.engine.api.settings import save_setting
from hardwon.engine.base.errors import ConfigError
from hardwon.themes.palette import BUILT_IN, Palette, load_palette, theme_names


class ThemeDialog(Dialog[RowList[str]]):
    def __init__(self, opener: ConsoleScreen) -> None:
        if colour_is_off():
            raise UnavailableError("NO_COLOR is set, so themes are off. Unset it to choose one.")
        super().__init__(opener, RowList(opener.context, self._draw))
        self._folder = themes_folder(self.context.home)
        self._before = self.context.theme.palette

    def on_mount(self) -> None:
        names = theme_names(self._folder)
        self.body.styles.height = len(names) + 2
        self.body.set_title("Theme")
        self.body.set_rows(names, names.index(self._before.name) if self._before.name in names else 0)

    def _draw(self, name: str, width: int) -> Text:
        remark = "" if name in BUILT_IN else "yours"
        if name == self._before.name:
            remark = "in use"
        return Text.assemble(fit(Text(inline(name)), width - len(remark)), (remark, "muted"))

    def hints(self) -> list[Hint]:
        return [("pane.open", "keep"), ("pane.back", "cancel")]

    def _apply_theme(self, palette: Palette) -> None:
        if palette != self.context.theme.palette:
            self.app.post_message(ThemeChosen(ThemeStyles(palette)))

    def _selected_palette(self) -> Palette:
        return load_palette(self.body.rows[self.body.cursor], self._folder)

    def on_rows_changed(self) -> None:
        try:
            if self.is_active:
                self._apply_theme(self._selected_palette())
        except ConfigError as error:
            self.show_message(str(error), "bad")

    def action_pane_back(self) -> None:
        self.app.post_message(ThemeChosen(ThemeStyles(self._before)))
        self.close()

    def action_pane_open(self) -> None:
        palette = self._selected_palette()
        self.app.post_message(ThemeChosen(ThemeStyles(palette)))
        try:
            save_setting(self.context.home, "console.theme", palette.name)
        except ConfigError as error:
            self.close(f"The theme lasts until you quit. {error}", "warning")
        else:
            self.close(f"The theme is now {palette.name}.")
