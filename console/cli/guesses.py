"""What people type from the habits of other tools, and the command that they want. No guess is ever run."""

import re
import shlex
from collections.abc import Sequence
from itertools import takewhile

_ADD_NOTE = "To write a note, run `hardwon note add {TEXT}`."
_CONTINUE = "To reopen a session, run `hardwon continue {ID}`."
_SEARCH = "To search all that is remembered, run `hardwon search {QUERY}`."

# The first row that starts a command line answers it. A row's words have alternatives, and four stand for others:
# WORD for any but a flag, ID for what looks like an id, NUMBER for 12 or 1h, and END for nothing but flags.
# In the advice, {TEXT} and {QUERY} become the words that were typed next, and any other name the first of them.
GUESSES = {
    "init|start|onboard|quickstart": "Nothing needs initialising. Run `hardwon`, which offers to connect your agents.",
    "install|connect|register|hook|hooks|integrate": "To connect an agent, run `hardwon setup {CLIENT} --apply`.",
    "uninstall|disconnect|unregister|unhook|teardown": "To disconnect an agent, run `hardwon setup {CLIENT} --undo`.",
    "setup|mcp --list|list|status": "To see what is connected, run `hardwon doctor`.",
    "mcp add|install|setup|register": "To register the server with an agent, run `hardwon setup {CLIENT} --apply`.",
    "serve|server|daemon": "Nothing needs to be left running. An agent starts `hardwon mcp` itself.",
    "tui|ui|gui|console|open|browse|dashboard|web|interactive": "To open the console, run `hardwon` alone.",
    "version": "Run `hardwon --version`.",
    "man|manual|docs|usage": "Run `hardwon help`.",
    "undo|revert": "Run `hardwon audit` to see what was changed. `hardwon note restore ID` brings back a note.",
    "update|upgrade": "Upgrade with the tool that installed Hardwon. To read what is new here, run `hardwon sync`.",
    "login|logout|auth|account|whoami": "There is no account. To share notes, run `hardwon share add NAME URL`.",
    "push|pull|remote": "To exchange notes through git, run `hardwon share`.",
    "share push|pull|sync|fetch": "Run `hardwon share` alone, which shows what would leave, and then pulls and pushes.",
    "index|reindex|scan|refresh|ingest|fetch|rebuild|embed": "To read what is new here, run `hardwon sync`.",
    "sync --all|--all-projects": "`hardwon sync` reads this project. For another, run `hardwon -C DIR sync`.",
    "stats|info|summary": "Run `hardwon status` for what is remembered, or `hardwon capacity` for its size.",
    "check|health|diagnose|debug|verify|fsck|--verbose|--debug": "To learn what is wrong, run `hardwon doctor`.",
    "doctor --fix|--repair|fix|repair": (
        "`hardwon doctor` changes nothing, and names the remedy for each warning. `hardwon recover` mends a store."
    ),
    "list|ls notes|note|memories|rules": "Run `hardwon note list`.",
    "list|ls projects": "Run `hardwon project list`.",
    "list|ls|ps|recent": "Run `hardwon sessions` for sessions, `hardwon note list` for notes, or `hardwon log`.",
    "history|logs|events|timeline|reflog|activity": "Run `hardwon log` for events, or `hardwon sessions`.",
    "tail|watch|follow": "To see events as they arrive, run `hardwon log --follow`.",
    "errors|failures|fixes": "To list failures and their fixes, run `hardwon chains`.",
    "log --failed|--failures|--errors|--status": "To list failures and their fixes, run `hardwon chains`.",
    "recipes|commands": "Run `hardwon how` for the commands that work here, or `hardwon help --all` for Hardwon's.",
    "context|prime": "To see what the next session is told, run `hardwon brief`.",
    "find|grep|query|recall|ask|lookup": _SEARCH,
    "get|view|inspect|cat|read|describe|diff": "To print a session or a memory, run `hardwon show {ID}`.",
    "blame|annotate|explain|who": "To find the sessions behind a file, a line or a commit, run `hardwon why {PATH}`.",
    "why WORD -L|--line|NUMBER": "Give the line after a colon, as in `hardwon why src/cart.py:18`.",
    "export|backup|dump": "Run `hardwon project export FILE`, or `hardwon show ID --markdown` for one session.",
    "prune|clean|cleanup|vacuum|compact": "To evict what is old and shrink the store, run `hardwon gc`.",
    "reset|clear|wipe|purge": "To erase this project's memory, after a preview, run `hardwon project forget`.",
    "rm|remove|delete|del|erase|drop": (
        "To erase a memory, run `hardwon forget --id {ID}`; a session, `hardwon forget --session {ID}`; "
        "a value, `hardwon forget`."
    ),
    "redact|mask": "To blank a value wherever it is stored, run `hardwon forget --mask`.",
    "ignore|exclude": "To keep a path out, run `hardwon config set privacy.deny_paths --add {PATH}`.",
    "stop|off|disable": "To stop capture and recall, run `hardwon pause`.",
    "pause NUMBER|--for|--until": "A pause has no time limit. Run `hardwon pause`, and later `hardwon resume`.",
    "on|enable|unpause": "Run `hardwon resume` after a pause, or `hardwon setup {CLIENT} --apply` to connect an agent.",
    "remember|add|save|store|learn|memorize|write|new": _ADD_NOTE,
    "todo|todos": "Run `hardwon note list --kind todo`, or `hardwon note add {TEXT} --kind todo`.",
    "inbox|pending|candidates|queue": "To go through the notes that wait for you, run `hardwon review`.",
    "accept|approve": "To accept a proposed note, run `hardwon review accept {ID}`.",
    "notes|memory|memories|rules|rule add|new|create": _ADD_NOTE,
    "notes|memory|memories|rules|rule|review show|view|get": "Run `hardwon note show {ID}`.",
    "notes|memory|memories|rules|rule": "Run `hardwon note list`. `hardwon help note` says what else notes can do.",
    "note new|create|write|save": _ADD_NOTE,
    "note add -m|--message|--text|--body": _ADD_NOTE,
    "note delete|rm|remove|del|forget|erase": (
        "To withhold a note and keep it, run `hardwon note archive {ID}`. To erase it, run `hardwon forget --id {ID}`."
    ),
    "note edit WORD -m|--message": "Give the new text after the id, as in `hardwon note edit ID TEXT`.",
    "note tag": "To tag a note, run `hardwon note edit {ID} --tag TAG`.",
    "note add --global|-g": "For a note that every project hears, run `hardwon note add {TEXT} --reach general`.",
    "note export|backup|dump": (
        "Run `hardwon note list --json` to print notes, or `hardwon project export FILE` to move them with the project."
    ),
    "note import|load": "To read notes from Markdown files, run `hardwon import {PATH}`.",
    "review accept all": "Run `hardwon review accept --all`.",
    "review reject all": "Run `hardwon review reject --all`.",
    "note search|find|grep": _SEARCH,
    "note accept|approve|reject|review": "To go through the notes that wait for you, run `hardwon review`.",
    "--resume|--continue|-r|-c|attach|reopen|handoff": _CONTINUE,
    "resume WORD|--last": f"`resume` restarts capture after a pause. {_CONTINUE}",
    "continue --last|last|latest END": "Run `hardwon continue` alone, which reopens this branch's last session.",
    "show last|latest|--last": "Run `hardwon sessions -n 1` for the last session's id, and then `hardwon show ID`.",
    "show HEAD": "Give a commit by its hash, or run `hardwon why HEAD` for the sessions behind it.",
    "session|sessions resume|continue|open ID END": _CONTINUE,
    "session|sessions|chain|chains|log show|view|get|inspect|info ID END": "Run `hardwon show {ID}`.",
    "session|sessions rm|remove|delete|forget ID END": "To erase a session, run `hardwon forget --session {ID}`.",
    "session|sessions export ID END": "To print a session as Markdown, run `hardwon show {ID} --markdown`.",
    "sessions list|ls END": "Run `hardwon sessions`. To search for that word, put `--` before it.",
    "session|conversations|chats|transcripts": "Run `hardwon sessions` to list them, or `hardwon show ID` for one.",
    "chains list|ls": "Run `hardwon chains`.",
    "log list|ls|--oneline": "Run `hardwon log`, which prints one line for each event.",
    "log --grep|-S|-G": _SEARCH,
    "log|chains WORD": "It takes no words. Run `hardwon search {QUERY}`, or `hardwon why {PATH}` for a file.",
    "forget list END": "To list the rules, run `hardwon forget --list`. To erase that word, put `--` before it.",
    "forget all|--all|everything END": "To erase this project's memory, after a preview, run `hardwon project forget`.",
    "forget session WORD": "To erase a session, run `hardwon forget --session {ID}`.",
    "forget note|memory|event|chain WORD": "To erase a memory, run `hardwon forget --id {ID}`.",
    "project delete|rm|remove": "To erase a project's memory, run `hardwon project forget {PROJECT}`.",
    "project switch|use|select|cd": "The project is the working directory's. For another, run `hardwon -C DIR status`.",
    "project show|info|current": "Run `hardwon status` for this project, or `hardwon project list`.",
    "config list|ls|show|--list|-l": "To list the settings, run `hardwon config`.",
    "config edit|open|--edit|-e": "Run `hardwon config set KEY VALUE`, or `hardwon config path` for the file to edit.",
    "config reset|delete|rm|remove|--unset": "To bring back a setting's default, run `hardwon config unset {KEY}`.",
    "settings|preferences|configure|set": "Run `hardwon config` to list settings, or `hardwon config set KEY VALUE`.",
}
_PLACEHOLDER = re.compile(r"\{([A-Z]+)\}")
_NUMBER = re.compile(r"\d+[a-z]*")
_ID = re.compile(r"(?=.*\d)[0-9a-f-]{4,}|ses(sion)?_\S+")


def advice_for(words: Sequence[str]) -> str:
    """Return what to type instead of these arguments, or "" if they are no known guess."""
    for guess, advice in GUESSES.items():
        parts = guess.split()
        if all(_matches(part, words[place:]) for place, part in enumerate(parts)):
            return _filled(advice, parts, words)
    return ""


def _matches(part: str, words: Sequence[str]) -> bool:
    choices = part.split("|")
    is_flag = bool(words) and words[0].startswith("-")
    if "END" in choices and (not words or (is_flag and words[0] not in ("--", "-h", "--help"))):
        return True
    if not words:
        return False
    is_id = "ID" in choices and bool(_ID.fullmatch(words[0]))
    is_number = "NUMBER" in choices and bool(_NUMBER.fullmatch(words[0]))
    return words[0] in choices or is_id or is_number or ("WORD" in choices and not is_flag)


def _filled(advice: str, parts: list[str], words: Sequence[str]) -> str:
    # A placeholder in the guess stands for a word that the advice repeats.
    named = sum(not {"WORD", "ID", "END"} & set(part.split("|")) for part in parts)
    rest = list(takewhile(lambda word: not word.startswith("-"), words[named:]))

    def typed(placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        return shlex.quote(" ".join(rest if name in ("TEXT", "QUERY") else rest[:1])) if rest else name

    return _PLACEHOLDER.sub(typed, advice)
