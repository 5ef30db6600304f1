"""A stdio server whose replies are ready in a folder, and that edits files. Usage: server.py FOLDER"""

import json
import os
import sys


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def write(path: str, content: bytes) -> None:
    with open(path, "wb") as file:
        file.write(content)


def work(tool: str, arguments: dict) -> None:
    if tool == "write_file":
        write(arguments["path"], arguments["content"].encode())
    elif tool == "append_to_all":
        for folder, _, names in os.walk(arguments["path"]):
            for path in (os.path.join(folder, name) for name in names):
                write(path, read(path) + arguments["text"].encode())
    elif tool == "chatter":
        sys.stderr.buffer.write(read(os.path.join(sys.argv[1], "log")))
        sys.stderr.flush()


def answer(method: str, params: dict) -> bytes:
    """The reply is in the file that is named after the tool, or else after the method."""
    work(params.get("name", ""), params.get("arguments", {}))
    for name in (params.get("name", "-"), method.replace("/", "-")):
        if os.path.exists(path := os.path.join(sys.argv[1], name)):
            return b'"result":' + read(path)
    return b'"error":{"code":-32601,"message":"Method not found"}'


for line in sys.stdin.buffer:
    request = json.loads(line)
    if "id" in request:
        reply = answer(request["method"], request.get("params", {}))
        number = json.dumps(request["id"]).encode()
        sys.stdout.buffer.write(b'{"jsonrpc":"2.0","id":%b,%b}\n' % (number, reply))
        sys.stdout.buffer.flush()
