"""CPU time from the server's start to its answer to `tools/list`, against a bare server on the same SDK."""

import compileall
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from hardwon.engine.base.home import Home
from hardwon.engine.store.store import Store
from tests.bench.measure import require_throwaway_home
from tests.bench.stores import fill
from tests.support.agent import Agent
from tests.support.cart import TEST, solve
from tests.support.isolation import BIN, ROOT
from tests.support.repos import Repo

EVENTS = 100_000
ROUNDS = 15
BARE = """
import anyio
from mcp import stdio_server, types
from mcp.server import Server

async def list_tools(context, params):
    return types.ListToolsResult(tools=[types.Tool(name="echo", input_schema={"type": "object"})])

async def main():
    server = Server("bare", on_list_tools=list_tools)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())

anyio.run(main)
"""
CALLS = [
    ("search", {"query": "KeyError cost"}),
    ("failures", {"error": "KeyError: 'cost'"}),
    ("failures", {"command": TEST, "path": "cart.py"}),
    ("recent", {}),
    ("status", {}),
]


def request(server, method, **params):
    print(json.dumps({"jsonrpc": "2.0", "id": time.time_ns(), "method": method, "params": params}), file=server.stdin)
    server.stdin.flush()
    return json.loads(server.stdout.readline())["result"]


def started(command, cwd):
    server = subprocess.Popen(command, cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    client = {"name": "bench", "version": "1"}
    request(server, "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
    print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=server.stdin)
    assert request(server, "tools/list")["tools"]
    return server


def start_ms(command, cwd):
    with started(command, cwd) as server:
        threads = Path(f"/proc/{server.pid}/task").glob("*/schedstat")
        return sum(int(file.read_text().split()[0]) for file in threads) / 1e6


def call_ms(server, tool, arguments):
    began = time.perf_counter()
    result = request(server, "tools/call", name=tool, arguments=arguments)
    assert not result.get("isError"), result
    return (time.perf_counter() - began) * 1000


def main():
    require_throwaway_home()
    for folder in ("console", "engine", "hooks"):
        compileall.compile_dir(ROOT / folder, quiet=1)
    repo = Repo.create(Path.home() / "shop")
    fill(Store(Home.locate()), repo.path, EVENTS)
    solve(Agent(repo))
    commands = [sys.executable, "-c", BARE], [BIN / "hardwon", "mcp"]
    pairs = [[start_ms(command, repo.path) for command in commands] for _ in range(ROUNDS)]
    bare, ours = map(statistics.median, zip(*pairs, strict=True))
    print(f"start to tools/list: {ours / bare:.2f}x (target 1.3x); {ours:.0f} ms against {bare:.0f} ms")
    with started(commands[1], repo.path) as server:
        print(f"the first search, which indexes {EVENTS:,} events: {call_ms(server, *CALLS[0]):,.0f} ms of wall time")
        for tool, arguments in CALLS:
            took = statistics.median(call_ms(server, tool, arguments) for _ in range(5))
            print(f"{tool}({', '.join(arguments)}): {took:.0f} ms of wall time")


if __name__ == "__main__":
    main()
