"""The person's settings. Nothing here needs the store."""

from hardwon.engine.base.config_writer import save_setting
from hardwon.engine.base.settings import has_chosen, load_settings

__all__ = ["has_chosen", "load_settings", "save_setting"]
