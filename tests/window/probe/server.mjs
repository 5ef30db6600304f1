// A server whose views misbehave: one tries what a view must not be able to do, and the others are broken.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const page = (script) => `<!doctype html><title>Probe</title><body><script type="module">${script}</script>`;
const probe = readFileSync(new URL("view.mjs", import.meta.url), "utf8");
const views = {
  probe: {
    text: page(probe),
    _meta: { ui: { csp: { connectDomains: process.env.DECLARED?.split(" ") } } },
  },
  garbled: { text: page(`parent.postMessage({ jsonrpc: "2.0", id: {} }, "*")`) },
  hanging: { text: page(`${probe}; await ask("tools/call", { name: "for_views" }); for (;;);`) },
  silent: { text: page("") },
  mistyped: { text: "Only words", mimeType: "text/plain" },
};

const tools = [
  ...[...Object.keys(views), "missing"].map((name) => [name, { resourceUri: `ui://probe/${name}` }]),
  ["for_views", { visibility: ["app"] }],
  ["for_models", { visibility: ["model"] }],
].map(([name, ui]) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: true }, _meta: { ui } }));

const serverInfo = { name: "probe", version: "1" };
const replies = {
  initialize: () => ({ protocolVersion: "2025-11-25", capabilities: { tools: {}, resources: {} }, serverInfo }),
  "tools/list": () => ({ tools }),
  "resources/list": () => ({ resources: [] }),
  "tools/call": ({ name }) => ({ content: [{ type: "text", text: `${name} ran` }] }),
  "resources/read"({ uri }) {
    const view = views[uri.split("/").at(-1)];
    return view && { contents: [{ uri, mimeType: "text/html;profile=mcp-app", ...view }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = replies[method]?.(params);
  const error = result ? undefined : { code: -32601, message: "There is no such thing" };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result, error }));
}
