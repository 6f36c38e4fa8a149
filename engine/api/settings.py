"""The person's settings. Nothing here needs the store."""

from hardwon.engine.base.config_parser import check_key
from hardwon.engine.base.config_values import Setting, format_value, settings_in_force, typed_value
from hardwon.engine.base.config_writer import editing_settings, remove_setting, save_setting, saved_value
from hardwon.engine.base.settings import REPOSITORY_FILE, has_chosen, load_settings

__all__ = [
    "REPOSITORY_FILE",
    "Setting",
    "check_key",
    "editing_settings",
    "format_value",
    "has_chosen",
    "load_settings",
    "remove_setting",
    "save_setting",
    "saved_value",
    "settings_in_force",
    "typed_value",
]
