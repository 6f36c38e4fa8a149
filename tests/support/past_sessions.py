"""Writes Claude Code transcripts where it keeps them, as sessions of any folder and day."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path


def records(name, folder, day, prompt, calls=()):
    """`calls` are commands, each alone or with the output of its failure."""
    start = datetime(2026, 3, day, 9, tzinfo=UTC)
    messages = [("user", prompt)]
    for number, call in enumerate(calls):
        command, error = (call, "") if isinstance(call, str) else call
        call_id = f"toolu_{name}_{number}".ljust(30, "x")
        use = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}
        output = f"Exit code 127\n{error}" if error else "done"
        result = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": bool(error)}
        messages += [("assistant", [use]), ("user", [result])]
    messages.append(("assistant", [{"type": "text", "text": f"Finished what {name} was asked."}]))
    return [
        {
            "type": role,
            "uuid": f"{name}-{number}".ljust(36, "0"),
            "sessionId": name,
            "cwd": str(folder),
            "timestamp": (start + timedelta(seconds=number)).isoformat(),
            "message": {"role": role, "content": content},
        }
        for number, (role, content) in enumerate(messages)
    ]


def save(name, lines):
    file = Path.home() / ".claude" / "projects" / "any" / f"{name}.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(line | {"sessionId": name}, separators=(",", ":")) + "\n" for line in lines))
    return file


def past_session(name, folder, day, prompt="Tidy the cart", calls=("ls",)):
    return save(name, records(name, folder, day, prompt, calls))
