"""Speaks MCP on stdio. The SDK's low-level server is used, since its other one derives schemas with unions."""

import logging
from typing import Any

import anyio
from mcp import stdio_server, types
from mcp.server import Server, ServerRequestContext

from hardwon import __version__
from hardwon.engine.api.agents import agent_session
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import one_line
from hardwon.hooks.mcp.arguments import read_arguments
from hardwon.hooks.mcp.project_folder import ProjectFolder
from hardwon.hooks.mcp.tools import INSTRUCTIONS, TOOLS, Tool

_log = logging.getLogger(__name__)


def serve(directory: str, *, is_chosen: bool) -> None:
    """Serve until stdin ends. Unless `directory` is the person's choice, the client's roots outrank it."""
    anyio.run(_serve, ProjectFolder(directory, is_chosen=is_chosen))


async def _serve(folder: ProjectFolder) -> None:
    # One call at a time, and off the event loop, which answers pings while a call waits for the store.
    one_at_a_time = anyio.CapacityLimiter(1)

    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool_definition(tool) for tool in TOOLS.values()])

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        directory = await folder.directory(context, call)
        if not isinstance(directory, str):
            return directory
        return await anyio.to_thread.run_sync(_call_tool, directory, call, limiter=one_at_a_time)

    server = Server(
        "hardwon", version=__version__, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )
    # The SDK traces every request for any exporter that the environment sets up.
    server.middleware.clear()
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _tool_definition(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool.is_read_only, open_world_hint=False)
    if not tool.is_read_only:
        hints.destructive_hint = False
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hints)


def _call_tool(directory: str, call: types.CallToolRequestParams) -> types.CallToolResult:
    from hardwon.hooks.mcp.answers import answer

    try:
        if call.name not in TOOLS:
            raise HardwonError(f"There is no tool {one_line(call.name, 40)!r}. Use {', '.join(TOOLS)}.")
        fields = answer(directory, call.name, read_arguments(TOOLS[call.name], call.arguments or {}), _session_of(call))
    except HardwonError as error:
        return _error(str(error))
    except Exception as error:
        _log.exception("The tool %s failed", call.name)
        return _error(f"Hardwon failed with {type(error).__name__}. The server's stderr has the details.")
    return types.CallToolResult(content=[types.TextContent(text=fields["text"])], structured_content=fields)


def _session_of(call: types.CallToolRequestParams) -> str:
    """Codex names the session with each call, Claude Code in the server's environment, and the others nowhere."""
    session = (call.meta or {}).get("sessionId")
    return session if session and isinstance(session, str) else agent_session()


def _error(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)
