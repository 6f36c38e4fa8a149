"""The MCP server, through which an agent reads its project's memory and proposes notes."""
