// An MCP server that tells what reached it, so that a direct connection and one through Wicket can be compared.

import { createInterface } from "node:readline";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const TOOL = {
  name: "report",
  description: "Says what this server was sent.",
  inputSchema: { type: "object", additionalProperties: true, properties: { note: { type: "string" } } },
  annotations: { readOnlyHint: true },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") {
    const serverInfo = { name: "witness", version: "1" };
    const instructions = "Call report before anything else.\nIt changes nothing.";
    send({
      id,
      result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo, instructions },
    });
  } else if (method === "tools/list") {
    send({ id, result: { tools: [TOOL] } });
  } else if (method === "tools/call" && params.arguments.note === "fail") {
    send({ id, error: { code: -32000, message: "The witness was told to fail." } });
  } else if (method === "tools/call") {
    const meta = Object.keys(params._meta ?? {}).filter((key) => key !== "progressToken");
    const seen = { folder: process.cwd(), arguments: params.arguments, meta: meta.sort() };
    send({ id, result: { content: [{ type: "text", text: JSON.stringify(seen) }] } });
  } else if (id !== undefined && method) {
    send({ id, error: { code: -32601, message: "There is no such method." } });
  }
}
