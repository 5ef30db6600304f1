"""A legacy-era stdio server on version 1 of the official Python SDK."""

from mcp.server.fastmcp import Context, FastMCP
from mcp.types import ToolAnnotations
from pydantic import BaseModel

server = FastMCP("python-v1")
READ_ONLY = ToolAnnotations(readOnlyHint=True)


class Guest(BaseModel):
    name: str
    seats: int = 2


@server.tool(annotations=READ_ONLY)
def add(a: int, b: int) -> int:
    """Adds two integers of any size."""
    return a + b


@server.tool(annotations=READ_ONLY)
async def greet(context: Context) -> str:
    """Asks who is there."""
    answer = await context.elicit("Who is there?", Guest)
    if answer.action != "accept":
        return answer.action
    return f"{answer.data.seats} seats for {answer.data.name}"


server.run()
