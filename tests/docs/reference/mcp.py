"""Lists the MCP tools with their arguments, and the fields that each really answers with."""

from hardwon.hooks.mcp.answers import answer
from hardwon.hooks.mcp.tools import TOOLS
from tests.docs.reference.outlines import add_fields, describe, throwaway_home
from tests.docs.sample import make_sample
from tests.support.cli import ask


def lines():
    results = _results()
    for tool in TOOLS.values():
        arguments = ", ".join(_argument(tool, name) for name in tool.properties) or "nothing"
        yield f"- **{tool.name}**: {tool.description} It takes {arguments}. It returns {describe(results[tool.name])}."


def _argument(tool, name):
    schema = tool.properties[name]
    facts = ["required"] if name in tool.required else []
    if "enum" in schema:
        facts.append(f"`{'|'.join(schema['enum'])}`")
    shown = f"`{name}[]`" if schema["type"] == "array" else f"`{name}`"
    return f"{shown} ({', '.join(facts)})" if facts else shown


def _results():
    results = {name: {} for name in TOOLS}
    with throwaway_home() as folder:
        repo = make_sample(folder)
        ask(repo, "sync", "--no-embed")
        goal = ask(repo, "goal", "add", "Ship refunds", "--item", "Round the tax")["id"]
        for tool, arguments in _calls(goal):
            session = {"server": "one"} if tool == "work" else {}
            reply = answer(str(repo.path), tool, arguments | session)
            add_fields(results[tool], {name: reply[name] for name in reply if name not in ("project", "text")})
    # `hardwon goal` gives the same goals and items, and the page on JSON has their fields.
    results["work"] = dict.fromkeys(results["work"])
    return results


def _calls(goal):
    yield "search", {"query": "TimeoutError", "explain": True}
    yield "get", {"ids": (goal,)}
    yield "sessions", {"query": "export"}
    yield "sessions", {"path": "sender.py", "line": 2}
    yield from ((tool, {}) for tool in ("how", "failures", "recent", "brief", "status"))
    yield "remember", {"headline": "Refunds round half up"}
    yield "work", {"action": "list"}
    yield "work", {"action": "claim", "id": goal}
    yield "work", {"action": "propose", "title": "Ship coupons"}
