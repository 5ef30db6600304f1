// The official TypeScript client on the gateway, driven by JSON lines: {id, method, params} or {giveUp: id}.
// Usage: driven.mjs WICKET_BINARY APP [FLAG...]
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const PATIENCE = { timeout: 600_000 };
const [command, app, ...flags] = process.argv.slice(2);
const client = new Client({ name: "driven", version: "1.0.0" });
const env = { WICKET_HOME: process.env.WICKET_HOME };
await client.connect(new StdioClientTransport({ command, args: ["gateway", "--app", app, ...flags], env }), PATIENCE);

const requests = new Map();
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, giveUp } = JSON.parse(line);
  if (giveUp) {
    requests.get(giveUp).abort();
    continue;
  }
  requests.set(id, new AbortController());
  client.request({ method, params }, { ...PATIENCE, signal: requests.get(id).signal }).then(
    (result) => console.log(JSON.stringify({ id, result })),
    (error) => console.log(JSON.stringify({ id, error: String(error) })),
  );
}
await client.close();
