"""Tells the commands that are never suggested, however well they once worked."""

from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.text import MASK
from hardwon.engine.privacy.quotations import WITHHELD

_MAX_COMMAND = 160
_START = r"(?:^|[\s:/_.-])"
_HARMS = pattern(
    # It deletes, discards, stops or overwrites.
    rf"(?i){_START}(?:rm|rmi|rmdir|unlink|shred|dd|mv|truncate|del|delete|remove|uninstall|destroy|drop(?:db)?|purge|prune"
    r"|wipe|nuke|flush\w*|clean\w*|clear|reset|rollback|fresh|down|stop|p?kill(?:all)?|overwrite|force"
    # It deploys or publishes.
    r"|deploy\w*|publish|release|ship|push|upload|rollout|prod|production"
    # It has other rights, or acts on another machine.
    r"|sudo|doas|ssh|scp|rsync)(?![a-z0-9])"
    r"|\bgit\b.* (?:checkout|switch|restore|stash|revert|rebase|merge|pull|commit .*--amend|add .*-f)\b"
    r"|\b(?:kubectl|helm|terraform|tofu|pulumi|cdk|serverless|sls|aws|gcloud|az|heroku|fly|flyctl|vercel|wrangler)\b"
)
_DODGES = pattern(
    r"(?i)no-verify|\bHUSKY=|(?:\b|_)(?:SKIP|DISABLE|IGNORE|INSECURE|UNSAFE)|--(?:skip|ignore|insecure|unsafe|exclude)"
    r"|break-system|passWithNoTests|exit-zero|update-?snapshot|snapshot-update|--bless|--accept|\s-u(?:pdate)?\b|SSL_NO|TLS_REJ"
)
# `cargo build --release` only chooses how to compile.
_HARMLESS = pattern(r"--release\b")


def may_suggest(command: str) -> bool:
    """Nothing that deletes, discards work or deploys, that only dodges a check, or that the gate took a part of."""
    is_whole = len(command) <= _MAX_COMMAND and not any(mark in command for mark in (MASK, "redacted", WITHHELD, "\n"))
    return is_whole and not (_HARMS.search(_HARMLESS.sub("", command)) or _DODGES.search(command))
