"""Lists every key of `config.toml` with its default and its choices."""

import json

from hardwon.engine.base.config_parser import _CHOICES, _REPOSITORY_KEYS, DEFAULTS

_MEANINGS = {
    "platforms": "The platforms whose notes reach this project.",
    "privacy.deny_paths": "Files that are never stored or shown to agents.",
    "privacy.deny_terms": "Words that are never stored.",
    "privacy.exclude_dirs": "Folders in which Hardwon does nothing.",
    "hooks.through_server": "Whether the MCP server answers hooks, which saves starting a process.",
    "recall.match": "Whether a past fix is recalled for the same error, or for any failure of the same command.",
    "notes.short_term_sessions": "How many sessions a short-term note lasts.",
    "notes.unused_sessions": "After how many sessions an unused note is proposed for archiving.",
    "curator.background": "Whether the curator runs by itself.",
    "curator.max_calls": "Questions to the chat model in one run.",
    "curator.max_bytes": "The size of one question.",
    "curator.max_seconds": "The time for all questions of one run.",
    "retention.days": "How long commands, edits and messages are kept.",
    "retention.max_mb": "How much space they may take.",
    "sources.background": "Whether syncs start by themselves.",
    "sources.conversations": "Whether prompts and answers are stored.",
    "sources.github": "Whether issues and pull requests are read, through your own `gh`.",
    "sources.exclude": "Files whose patches and docs are not read.",
    "models.embeddings": "The model for search by meaning.",
    "models.folder": "A local copy of the built-in or multilingual model, so that nothing is downloaded.",
    "models.timeout_seconds": "How long Ollama may take to embed one batch.",
    "models.chat": "The curator's chat model.",
    "console.theme": "The console's [theme](../use-the-console.md#change-keys-and-colours).",
    "console.keys": "Your own [keys](keys.md).",
}


def lines():
    for key, default in DEFAULTS.items():
        others = [f"`{json.dumps(choice)}`" for choice in _CHOICES.get(key, ()) if choice != default]
        choices = f" (or {', '.join(others)})" if others else ""
        mark = "†" if key in _REPOSITORY_KEYS else ""
        yield f"- `{key} = {json.dumps(default)}`{mark}{choices}: {_MEANINGS[key]}"
