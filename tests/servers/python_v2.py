"""A modern-era stdio server on version 2 of the official Python SDK."""

from typing import Annotated

from mcp.server.mcpserver import Elicit, ElicitationResult, MCPServer, Resolve
from mcp_types import ToolAnnotations
from pydantic import BaseModel

server = MCPServer("python-v2")
READ_ONLY = ToolAnnotations(read_only_hint=True)


class Guest(BaseModel):
    name: str
    seats: int = 2


def ask_guest() -> Elicit[Guest]:
    return Elicit("Who is there?", Guest)


@server.tool(annotations=READ_ONLY)
def add(a: int, b: int) -> int:
    """Adds two integers of any size."""
    return a + b


@server.tool(annotations=READ_ONLY)
def greet(answer: Annotated[ElicitationResult[Guest], Resolve(ask_guest)]) -> str:
    """Asks who is there."""
    if answer.action != "accept":
        return answer.action
    return f"{answer.data.seats} seats for {answer.data.name}"


server.run()
