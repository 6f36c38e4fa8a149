"""The views, in the order of their tabs, and the action table that follows from them."""

from dataclasses import replace

from hardwon.console.actions import COMMON, Action
from hardwon.console.views.chains import ChainsView
from hardwon.console.views.goals import GoalsView
from hardwon.console.views.health import HealthView
from hardwon.console.views.live import LiveView
from hardwon.console.views.notes import NotesView
from hardwon.console.views.review import ReviewView
from hardwon.console.views.search import SearchView
from hardwon.console.views.view import View

VIEWS: tuple[type[View], ...] = (
    LiveView,
    ChainsView,
    ReviewView,
    NotesView,
    SearchView,
    GoalsView,
    HealthView,
)

ACTIONS = (
    *(Action(f"view.{v.NAME}", str(n), f"Show {v.TITLE}", group="Views") for n, v in enumerate(VIEWS, 1)),
    *(replace(action, group=v.TITLE, view=v.NAME) for v in VIEWS for action in v.ACTIONS),
    *COMMON,
)
