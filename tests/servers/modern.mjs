// A modern-era server on the official TypeScript SDK. It serves stdio, or loopback HTTP with `--http`.

import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, inputRequired, inputResponse, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const annotations = { readOnlyHint: true };

const booking = {
  type: "object",
  properties: {
    name: { type: "string", title: "Name", description: "Who the table is for", minLength: 2, maxLength: 40 },
    email: { type: "string", title: "Email", format: "email" },
    website: { type: "string", title: "Website", format: "uri" },
    day: { type: "string", title: "Day", format: "date" },
    arrival: { type: "string", title: "Arrival", format: "date-time" },
    guests: { type: "integer", title: "Guests", minimum: 1, maximum: 12, default: 2 },
    budget: { type: "number", title: "Budget", minimum: 0, default: 42.5 },
    outside: { type: "boolean", title: "Sit outside", default: false },
    meal: { type: "string", title: "Meal", enum: ["lunch", "dinner"], default: "dinner" },
    room: {
      type: "string",
      title: "Room",
      oneOf: [
        { const: "main", title: "Main hall" },
        { const: "cellar", title: "Wine cellar" },
      ],
    },
    menu: { type: "string", title: "Menu", enum: ["set", "carte"], enumNames: ["Set menu", "À la carte"] },
    diets: {
      type: "array",
      title: "Diets",
      maxItems: 2,
      items: { type: "string", enum: ["vegan", "halal", "kosher"] },
    },
    extras: {
      type: "array",
      title: "Extras",
      items: {
        anyOf: [
          { const: "cake", title: "Birthday cake" },
          { const: "chair", title: "High chair" },
        ],
      },
    },
  },
  required: ["name"],
};

/** @param {string} text */
const say = (text) => ({ content: [{ type: "text", text }] });

/**
 * Asks `request`, and on the retry reports the answer as JSON.
 * @param {import("@modelcontextprotocol/server").ServerContext} context
 * @param {import("@modelcontextprotocol/server").InputRequest} request
 */
function ask(context, request) {
  const answer = inputResponse(context.mcpReq.inputResponses, "question");
  if (answer.kind !== "elicit") return inputRequired({ inputRequests: { question: request } });
  return say(JSON.stringify({ action: answer.action, content: answer.content }));
}

/** Over HTTP each request gets a new server, so added tools live out here. @type {Set<string>} */
const added = new Set();

/** @param {() => void} [announceChange] Tells HTTP listeners; on stdio the SDK does that itself. */
function build(announceChange) {
  const server = new McpServer({ name: "modern", version: "1.0.0" });
  /** @param {string} name */
  const register = (name) => server.registerTool(name, { description: "Says its name.", annotations }, () => say(name));

  server.registerTool(
    "echo",
    { description: "Says the text back.", inputSchema: z.object({ text: z.string() }), annotations },
    ({ text }) => say(text),
  );
  server.registerTool("book_table", { description: "Asks for a booking in a form.", annotations }, (context) =>
    ask(context, inputRequired.elicit({ message: "Tell us about your booking.", requestedSchema: booking })),
  );
  server.registerTool("sign_in", { description: "Asks the person to open a link.", annotations }, (context) =>
    ask(context, inputRequired.elicitUrl({ message: "Sign in to go on.", url: "https://example.com/sign-in" })),
  );
  server.registerTool(
    "count",
    { description: "Reports progress at each step.", inputSchema: z.object({ to: z.int().min(1) }), annotations },
    async ({ to }, context) => {
      const progressToken = context.mcpReq._meta?.progressToken;
      for (let progress = 1; progressToken !== undefined && progress <= to; progress++) {
        const params = { progressToken, progress, total: to, message: `Step ${progress}` };
        await context.mcpReq.notify({ method: "notifications/progress", params });
        await new Promise((resolve) => setTimeout(resolve, 100));
      }
      return say(`Counted to ${to}`);
    },
  );
  server.registerTool(
    "add_tool",
    {
      description: "Adds a tool to the list.",
      inputSchema: z.object({ name: z.string() }),
      annotations: { destructiveHint: false },
    },
    ({ name }) => {
      added.add(name);
      register(name);
      announceChange?.();
      return say(`Added ${name}`);
    },
  );
  for (const name of added) register(name);
  return server;
}

if (process.argv.includes("--http")) {
  const handler = createMcpHandler(() => build(() => handler.notify.toolsChanged()), { legacy: "reject" });
  const listener = createServer(toNodeHandler(handler));
  listener.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${listener.address().port}/mcp`));
  // The test that started this holds the other end of stdin.
  process.stdin.on("end", () => process.exit()).resume();
} else {
  serveStdio(() => build(), { legacy: "reject" });
}
