"""Uses four real servers through the gateway with the official Python client.

Usage: gateway.py legacy|modern WICKET_BINARY REPOSITORY. The modern era needs mcp 2.x.
"""

import asyncio
import os
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main(era: str, wicket: str, repository: str) -> None:
    env = {"WICKET_HOME": os.environ["WICKET_HOME"]}
    gateway = StdioServerParameters(
        command=wicket, args=["gateway", "--app", "official"], env=env
    )
    async with stdio_client(gateway) as streams, ClientSession(*streams) as session:
        await (session.discover() if era == "modern" else session.initialize())
        names = [tool.name for tool in (await session.list_tools()).tools]
        for name, arguments, expected in [
            ("left__read_text_file", {"path": "note.txt"}, "left"),
            ("right__read_text_file", {"path": "note.txt"}, "right"),
            ("git__git_status", {"repo_path": repository}, "No commits yet"),
            ("all__echo", {"message": "hi"}, "Echo: hi"),
        ]:
            result = await session.call_tool(name, arguments)
            assert name in names and expected in result.content[0].text, result
        resources = (await session.list_resources()).resources
        assert (await session.read_resource(resources[0].uri)).contents
        assert (await session.get_prompt("all__simple-prompt")).messages


asyncio.run(main(*sys.argv[1:]))
