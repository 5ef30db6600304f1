"""A server on version 1 of the official Python SDK, over WebSocket at /ws and HTTP+SSE at /sse.

It prints its WebSocket URL, and ends when stdin closes. With --protected it wants a token, which its own issuer gives
for any client credentials.
"""

import os
import socket
import sys
import threading
import warnings

import uvicorn
from mcp.server.fastmcp import Context, FastMCP
from mcp.server.websocket import websocket_server
from mcp.types import ToolAnnotations
from pydantic import BaseModel
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

TOKEN = "token-of-the-python-server"
READ_ONLY = ToolAnnotations(readOnlyHint=True)

warnings.simplefilter("ignore", DeprecationWarning)
server = FastMCP("python-remote", log_level="ERROR")
listener = socket.create_server(("127.0.0.1", 0))
address = f"127.0.0.1:{listener.getsockname()[1]}"
origin = f"http://{address}"


class Guest(BaseModel):
    name: str


@server.tool(annotations=READ_ONLY)
def add(a: int, b: int) -> int:
    """Adds two integers of any size."""
    return a + b


@server.tool(annotations=READ_ONLY)
async def greet(context: Context) -> str:
    """Asks who is there."""
    answer = await context.elicit("Who is there?", Guest)
    return f"Hello, {answer.data.name}" if answer.action == "accept" else answer.action


@server.resource("square://{number}")
def square(number: int) -> str:
    """A number's square."""
    return str(number * number)


over_sse = server.sse_app()
ISSUER_PAGES: dict[str, dict[str, object]] = {
    "/resource": {"resource": origin, "authorization_servers": [origin]},
    "/.well-known/oauth-authorization-server": {
        "issuer": origin,
        "authorization_endpoint": f"{origin}/authorize",
        "token_endpoint": f"{origin}/token",
        "response_types_supported": ["code"],
        "grant_types_supported": ["client_credentials"],
        "code_challenge_methods_supported": ["S256"],
    },
    "/token": {"access_token": TOKEN, "token_type": "Bearer", "expires_in": 3600},
}


async def app(scope: Scope, receive: Receive, send: Send) -> None:
    if page := ISSUER_PAGES.get(scope["path"]):
        await JSONResponse(page)(scope, receive, send)
    elif (
        "--protected" in sys.argv
        and Headers(scope=scope).get("authorization") != f"Bearer {TOKEN}"
    ):
        challenge = f'Bearer resource_metadata="{origin}/resource"'
        await Response(status_code=401, headers={"www-authenticate": challenge})(
            scope, receive, send
        )
    elif scope["type"] == "websocket":
        # FastMCP has no WebSocket of its own.
        core = server._mcp_server
        async with websocket_server(scope, receive, send) as (incoming, outgoing):
            await core.run(incoming, outgoing, core.create_initialization_options())
    else:
        await over_sse(scope, receive, send)


def end_with_stdin() -> None:
    sys.stdin.read()
    os._exit(0)


threading.Thread(target=end_with_stdin, daemon=True).start()
print(f"ws://{address}/ws", flush=True)
uvicorn.Server(uvicorn.Config(app, lifespan="off", log_level="critical")).run(
    [listener]
)
