// Uses four real servers through the gateway with the official TypeScript client.
// Usage: gateway.mjs legacy|modern URL|WICKET_BINARY REPOSITORY
import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [era, target, repository] = process.argv.slice(2);
const versionNegotiation = { mode: era === "modern" ? { pin: "2026-07-28" } : "legacy" };
const client = new Client({ name: "gateway-test", version: "1.0.0" }, { versionNegotiation });
const requestInit = { headers: { Authorization: `Bearer ${process.env.MCP_TOKEN}` } };
const env = { WICKET_HOME: process.env.WICKET_HOME };
await client.connect(
  target.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(target), { requestInit })
    : new StdioClientTransport({ command: target, args: ["gateway", "--app", "official"], env }),
);

const { tools } = await client.listTools();
assert.equal(tools.find(({ name }) => name === "left__write_file").annotations.destructiveHint, true);
for (const side of ["left", "right"]) {
  const result = await client.callTool({ name: `${side}__read_text_file`, arguments: { path: "note.txt" } });
  assert.deepEqual(result.structuredContent, { content: side });
}
const status = await client.callTool({ name: "git__git_status", arguments: { repo_path: repository } });
assert.match(status.content[0].text, /No commits yet/);
const echo = await client.callTool({ name: "all__echo", arguments: { message: "hi" } });
assert.equal(echo.content[0].text, "Echo: hi");

const { resources } = await client.listResources();
assert.ok((await client.readResource({ uri: resources[0].uri })).contents[0].text);
assert.ok((await client.listResourceTemplates()).resourceTemplates.length > 0);
assert.ok((await client.listPrompts()).prompts.some(({ name }) => name === "all__simple-prompt"));
assert.equal((await client.getPrompt({ name: "all__simple-prompt" })).messages.length, 1);
await client.close();
