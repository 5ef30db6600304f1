// A modern-era server on the official TypeScript SDK. It serves stdio, or loopback HTTP with `--http`.
// `--whole` adds resources, prompts, roots, logs and tasks to its tools.

import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  completable,
  createMcpHandler,
  inputRequired,
  inputResponse,
  McpServer,
  ResourceTemplate,
} from "@modelcontextprotocol/server";
import { InMemoryTaskStore, TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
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

const isWhole = process.argv.includes("--whole");
const notes = new Map([["shopping", "Buy milk"]]);
const store = new InMemoryTaskStore();
const tasks = new TasksExtension(store, { defaultPollIntervalMs: 100 });
/** The tasks that `bake` has begun. @type {import("@modelcontextprotocol/server/ext/tasks").TaskHandle[]} */
const ovens = [];
const cities = { France: ["Paris", "Lyon"], Japan: ["Kyoto", "Osaka"] };

/** @param {string[]} words @param {string} typed */
const starting = (words, typed) => words.filter((word) => word.startsWith(typed));

/** @typedef {import("@modelcontextprotocol/server").ServerNotifier} Notifier */

/** @param {McpServer} server @param {Notifier} [notifier] */
function addLibrary(server, notifier) {
  const template = new ResourceTemplate("notes://note/{name}", {
    list: () => ({ resources: [...notes.keys()].map((name) => ({ name, uri: `notes://note/${name}` })) }),
    complete: { name: (typed) => starting([...notes.keys()], typed) },
  });
  server.registerResource("note", template, { mimeType: "text/plain" }, (uri, { name }) => ({
    contents: [{ uri: uri.href, text: notes.get(name) ?? "" }],
  }));
  server.registerResource("diary", "notes://diary", { description: "Asks who reads it." }, (uri, context) => {
    const answer = ask(context, inputRequired.elicit({ message: "Who is reading?", requestedSchema: booking }));
    return answer.content ? { contents: [{ uri: uri.href, text: answer.content[0].text }] } : answer;
  });
  const argsSchema = z.object({
    country: completable(z.string(), (typed) => starting(Object.keys(cities), typed)),
    city: completable(z.string(), (typed, context) => starting(cities[context?.arguments?.country] ?? [], typed)),
  });
  server.registerPrompt("trip", { description: "Plans a trip.", argsSchema }, ({ country, city }) => ({
    messages: [{ role: "user", content: { type: "text", text: `Plan a trip to ${city}, ${country}.` } }],
  }));
  server.registerTool(
    "write_note",
    {
      description: "Writes a note, and announces that.",
      inputSchema: z.object({ name: z.string(), text: z.string() }),
      annotations: { destructiveHint: false },
    },
    async ({ name, text }) => {
      const [uri, isNew] = [`notes://note/${name}`, !notes.has(name)];
      notes.set(name, text);
      if (notifier) isNew ? notifier.resourcesChanged() : notifier.resourceUpdated(uri);
      else await (isNew ? server.sendResourceListChanged() : server.server.sendResourceUpdated({ uri }));
      return say(`Wrote ${name}`);
    },
  );
}

/** @param {McpServer} server */
function addRootsLogsAndTasks(server) {
  server.registerTool("list_roots", { description: "Says the client's roots.", annotations }, (context) => {
    const answer = context.mcpReq.inputResponses?.roots;
    return answer ? say(JSON.stringify(answer)) : inputRequired({ inputRequests: { roots: { method: "roots/list" } } });
  });
  server.registerTool("chatter", { description: "Logs at three levels.", annotations }, async (context) => {
    for (const level of ["debug", "info", "error"]) await context.mcpReq.log(level, `At ${level}`, "chatter");
    return say("Done");
  });
  server.registerTool(
    "bake",
    {
      description: "A task that may ask who it is for, and lasts until open_oven is called.",
      inputSchema: z.object({ asks: z.boolean().default(false) }),
      annotations,
    },
    async ({ asks }, context) => {
      const task = await tasks.create(context);
      const oven = store.handle(task.taskId);
      ovens.push(oven);
      await oven.status("In the oven");
      if (asks) {
        const guest = inputRequired.elicit({ message: "Who is it for?", requestedSchema: booking });
        const thank = ({ guest }) => oven.status(`Baking for ${guest.content?.name}`);
        oven.requireInput({ guest }).then(thank, () => {});
      }
      return task;
    },
  );
  server.registerTool(
    "open_oven",
    {
      description: "Ends every task, and says how many had been cancelled.",
      inputSchema: z.object({ burnt: z.boolean().default(false) }),
      annotations,
    },
    async ({ burnt }) => {
      const all = ovens.splice(0);
      const running = all.filter((oven) => !oven.signal.aborted);
      for (const oven of running) {
        await (burnt ? oven.fail({ code: -32603, message: "It burnt" }) : oven.complete(say("A cake")));
      }
      return say(`${all.length - running.length} cancelled`);
    },
  );
}

/** @param {Notifier} [notifier] Tells HTTP listeners; on stdio the SDK does that itself. */
function build(notifier) {
  const whole = { capabilities: { logging: {}, resources: { subscribe: true } }, extensions: [tasks] };
  const server = new McpServer({ name: "modern", version: "1.0.0" }, isWhole ? whole : {});
  if (isWhole) {
    addLibrary(server, notifier);
    addRootsLogsAndTasks(server);
  }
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
      notifier?.toolsChanged();
      return say(`Added ${name}`);
    },
  );
  for (const name of added) register(name);
  return server;
}

if (process.argv.includes("--http")) {
  const handler = createMcpHandler(() => build(handler.notify), { legacy: "reject" });
  const listener = createServer(toNodeHandler(handler));
  listener.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${listener.address().port}/mcp`));
  // The test that started this holds the other end of stdin.
  process.stdin.on("end", () => process.exit()).resume();
} else {
  serveStdio(() => build(), { legacy: "reject" });
}
