"""The person's settings. Nothing here needs the store."""

from hardwon.engine.base.config_writer import save_setting
from hardwon.engine.base.settings import load_settings

__all__ = ["load_settings", "save_setting"]
