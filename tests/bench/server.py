"""A stdio server that costs next to nothing. Usage: server.py TOOLS [text|json MEGABYTES]"""

import json
import sys

VERBS = [
    "get",
    "list",
    "create",
    "update",
    "delete",
    "search",
    "move",
    "export",
    "archive",
    "share",
]
NOUNS = [
    "file",
    "issue",
    "invoice",
    "message",
    "calendar",
    "branch",
    "contact",
    "report",
    "table",
    "image",
    "order",
]
PARTS = ["comment", "label", "owner", "history", "status", "link", "summary"]


def tool(
    name: str, description: str, properties: dict[str, dict[str, str]]
) -> dict[str, object]:
    schema = {"type": "object", "properties": properties}
    return {
        "name": name,
        "description": description,
        "inputSchema": schema,
        "annotations": {"readOnlyHint": True},
    }


def filler(number: int) -> dict[str, object]:
    verb, noun, part = (words[number % len(words)] for words in (VERBS, NOUNS, PARTS))
    return tool(
        f"{verb}_{noun}_{part}_{number}",
        f"Use this to {verb} the {part} of one {noun} in workspace {number}. It returns the {noun} as it then stands.",
        {
            "id": {"type": "string", "description": f"Which {noun}"},
            "limit": {"type": "integer"},
        },
    )


def tools(count: int) -> list[dict[str, object]]:
    own = [
        tool("echo", "Repeats a message.", {"message": {"type": "string"}}),
        tool("big", "Returns a lot.", {}),
    ]
    if sys.argv[2:3] == ["edit"]:
        texts = {
            name: {"type": "string"} for name in ("path", "old_string", "new_string")
        }
        edit = tool(
            "edit",
            "Is never run.",
            {**texts, "expected_replacements": {"type": "integer"}},
        )
        own.append({**edit, "annotations": {"destructiveHint": True}})
    return own + [filler(number) for number in range(count - len(own))]


def big_result(kind: str = "text", megabytes: str = "0") -> dict[str, object]:
    """Each line or record takes 100 bytes."""
    titles = [f"Line {number:07}" for number in range(int(megabytes) * 10_000)]
    if kind == "text":
        rest = " of the result, which says the same as the others and is a hundred bytes long with it.\n"
        return {"content": [{"type": "text", "text": rest.join(titles) + rest}]}
    record = {
        "id": 1_000_000_000,
        "done": False,
        "tags": ["red", "green"],
        "at": {"x": 1.5, "y": 200},
    }
    return {
        "content": [],
        "structuredContent": {
            "records": [{"title": title, **record} for title in titles]
        },
    }


def encoded(**field: object) -> bytes:
    return json.dumps(field, separators=(",", ":"))[1:-1].encode()


# Made before anything is timed.
BIG = encoded(result=big_result(*sys.argv[2:]))


def answer(method: str, params: dict) -> bytes:
    if method == "initialize":
        about = {"name": "bench", "version": "1"}
        return encoded(
            result={
                "protocolVersion": "2025-11-25",
                "capabilities": {"tools": {}},
                "serverInfo": about,
            }
        )
    if method == "tools/list":
        return encoded(result={"tools": tools(int(sys.argv[1]))})
    if method == "tools/call" and params["name"] == "big":
        return BIG
    if method == "tools/call" and params["name"] == "echo":
        return encoded(
            result={
                "content": [
                    {"type": "text", "text": f"Echo: {params['arguments']['message']}"}
                ]
            }
        )
    return encoded(error={"code": -32601, "message": "Method not found"})


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        reply = answer(request["method"], request.get("params", {}))
        sys.stdout.buffer.writelines(
            [b'{"jsonrpc":"2.0",', encoded(id=request["id"]), b",", reply, b"}\n"]
        )
        sys.stdout.buffer.flush()
