"""The sources, in the order that a sync reads them. An event's `client` is the name of its source."""

from hardwon.engine.clients.registry import CLIENTS

SOURCES = (*CLIENTS, "git", "docs", "github")
