"""Covers a screen that is too small to be of use, and says what it needs."""

from textual.widgets import Static

SMALLEST = (60, 16)


def is_too_small(size: tuple[int, int]) -> bool:
    return size[0] < SMALLEST[0] or size[1] < SMALLEST[1]


class TooSmall(Static):
    DEFAULT_CSS = """
    TooSmall {
        layer: cover;
        dock: top;
        width: 100vw;
        height: 100vh;
        background: $background;
        content-align: center middle;
        text-align: center;
    }
    """

    def __init__(self, width: int, height: int) -> None:
        super().__init__(f"The console needs {SMALLEST[0]}x{SMALLEST[1]}.\nThis terminal is {width}x{height}.")
