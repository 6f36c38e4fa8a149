"""The dialogs that open from every view. Each is imported when it opens, which the first frame is spared."""

from hardwon.console.actions import UnavailableError
from hardwon.console.screen import ConsoleScreen


class DialogOpener(ConsoleScreen):
    async def do_app_help(self) -> None:
        from hardwon.console.dialogs.help import HelpDialog

        await self.app.push_screen(HelpDialog(self))

    async def do_app_palette(self) -> None:
        from hardwon.console.dialogs.palette import PaletteDialog

        await self.app.push_screen(PaletteDialog(self))

    async def do_app_theme(self) -> None:
        from hardwon.console.dialogs.themes import ThemeDialog

        await self.app.push_screen(ThemeDialog(self))

    async def do_app_connect(self) -> None:
        from hardwon.console.dialogs.connect import ConnectDialog

        self._refuse_in_sample()
        await self.app.push_screen(ConnectDialog(self))

    async def do_app_import(self) -> None:
        from hardwon.console.dialogs.importing import ImportDialog

        self._refuse_in_sample()
        await self.app.push_screen(ImportDialog(self))

    async def do_app_brief(self) -> None:
        from hardwon.console.dialogs.brief import BriefDialog

        await self.app.push_screen(BriefDialog(self))

    async def do_app_model(self) -> None:
        from hardwon.console.dialogs.model import ModelDialog

        self._refuse_in_sample()
        await self.app.push_screen(ModelDialog(self))

    async def do_app_sharing(self) -> None:
        from hardwon.console.dialogs.sharing import SharingDialog

        await self.app.push_screen(SharingDialog(self))

    def _refuse_in_sample(self) -> None:
        if self.context.sample:
            raise UnavailableError("This is sample data. Quit, and run hardwon in your own project.")
