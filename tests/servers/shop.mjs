// A small server on the official TypeScript SDK, as its author would write it. Tests copy it, and edit the copy.
// Its total has a bug: it ignores quantities.

import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const annotations = { readOnlyHint: true, openWorldHint: false };
const CARTS = { weekly: [{ name: "tea", price: 4, quantity: 3 }] };

serveStdio(() => {
  const server = new McpServer({ name: "shop", version: "1.0.0" });
  server.registerTool(
    "total",
    { description: "Adds up a cart.", inputSchema: z.object({ cart: z.string() }), annotations },
    ({ cart }) => {
      const total = CARTS[cart].reduce((sum, item) => sum + item.price, 0);
      return { content: [{ type: "text", text: JSON.stringify({ cart, total }) }] };
    },
  );
  return server;
});
