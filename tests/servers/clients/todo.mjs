// Drives the sample server with the official TypeScript client, and prints the protocol version that they agreed on.
// Usage: todo.mjs legacy|modern URL|WICKET_BINARY. The list must start empty.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [era, target] = process.argv.slice(2);

async function connect(capabilities) {
  const versionNegotiation = { mode: era === "modern" ? { pin: "2026-07-28" } : "legacy" };
  const client = new Client({ name: "todo-test", version: "1.0.0" }, { capabilities, versionNegotiation });
  const requestInit = { headers: { Authorization: `Bearer ${process.env.MCP_TOKEN}` } };
  const env = { WICKET_HOME: process.env.WICKET_HOME };
  await client.connect(
    target.startsWith("http://")
      ? new StreamableHTTPClientTransport(new URL(target), { requestInit })
      : new StdioClientTransport({ command: target, args: ["todo-server"], env }),
  );
  return client;
}

const client = await connect({ elicitation: { form: {} }, sampling: {} });
// On stdio this is a second process on the same file.
const other = await connect({});

// Once tools are listed, the client checks every structured result against its output schema.
const { tools } = await client.listTools();
const hints = Object.fromEntries(
  tools.map(({ name, annotations }) => [name, [annotations.readOnlyHint, annotations.destructiveHint]]),
);
assert.deepEqual(hints, {
  list_todos: [true, undefined],
  count_open: [true, undefined],
  add_todo: [false, false],
  add_todo_with_details: [false, false],
  break_down_todo: [true, undefined],
  set_todo_done: [false, false],
  delete_todo: [false, true],
});
for (const tool of tools) {
  assert.ok(tool.title && tool.description && tool.outputSchema, tool.name);
  assert.equal(tool.annotations.openWorldHint, false);
}

async function call(name, args = {}, by = client) {
  const result = await by.callTool({ name, arguments: args });
  assert.ok(!result.isError, JSON.stringify(result));
  assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
  return result.structuredContent;
}

async function fails(name, args, advice, by = client) {
  const result = await by.callTool({ name, arguments: args });
  assert.equal(result.isError, true);
  assert.match(result.content[0].text, advice);
}

const read = async (uri) => JSON.parse((await client.readResource({ uri })).contents[0].text);

// Tools.
const title = "Robert'); DROP TABLE todos;-- 世界";
const first = await call("add_todo", { title });
assert.deepEqual(first, { id: 1, title, done: false, priority: "normal" });
const second = await call("add_todo", { title: "Pay rent", priority: "high", due: "2028-02-29", notes: "By transfer" });
assert.deepEqual(await call("set_todo_done", { id: 1 }), { ...first, done: true });
assert.deepEqual(await call("count_open"), { open: 1 });
assert.deepEqual(await call("list_todos", { status: "open" }), { todos: [second] });
assert.deepEqual(await call("list_todos", {}, other), { todos: [{ ...first, done: true }, second] });
await fails("set_todo_done", { id: 99 }, /99.*list_todos/);
await fails("delete_todo", { id: 99 }, /99.*list_todos/);
await fails("add_todo", { title: "  " }, /title/);
await fails("add_todo", { title: "x".repeat(201) }, /200/);
await fails("add_todo", { title: "x", due: "2027-02-29" }, /YYYY-MM-DD/);
await fails("add_todo", { title: "x", titel: "y" }, /titel/);

// Resources and the prompt.
assert.equal((await client.listResources()).resources[0].uri, "todo://open");
assert.equal((await client.listResourceTemplates()).resourceTemplates[0].uriTemplate, "todo://item/{id}");
assert.deepEqual(await read("todo://open"), { todos: [second] });
assert.deepEqual(await read("todo://item/2"), second);
await assert.rejects(read("todo://item/99"), /list_todos/);
await assert.rejects(read("todo://elsewhere"), /todo:\/\/open/);
assert.equal((await client.listPrompts()).prompts[0].name, "plan_day");
const plan = (await client.getPrompt({ name: "plan_day", arguments: { focus: "money" } })).messages[0].content.text;
assert.match(plan, /money.*Pay rent/s);
assert.doesNotMatch(plan, /Robert/);

// Elicitation.
const replies = [
  { action: "accept", content: { title: "Call Sam", priority: "low" } },
  { action: "decline" },
  { action: "cancel" },
];
client.setRequestHandler("elicitation/create", ({ params }) => {
  assert.deepEqual(Object.keys(params.requestedSchema.properties), ["title", "priority", "due", "notes"]);
  return replies.shift();
});
const third = { id: 3, title: "Call Sam", done: false, priority: "low" };
assert.deepEqual(await call("add_todo_with_details"), { outcome: "added", todo: third });
assert.deepEqual(await call("add_todo_with_details"), { outcome: "declined" });
assert.deepEqual(await call("add_todo_with_details"), { outcome: "cancelled" });
await fails("add_todo_with_details", {}, /add_todo/, other);

// Sampling.
const answers = ["1. Find the IBAN\n\n- Send 2.5 months' rent", " "];
client.setRequestHandler("sampling/createMessage", ({ params }) => {
  assert.match(params.messages[0].content.text, /"Pay rent".*"By transfer"/s);
  assert.doesNotMatch(params.systemPrompt, /rent/);
  return { role: "assistant", model: "scripted", content: { type: "text", text: answers.shift() } };
});
const steps = ["Find the IBAN", "Send 2.5 months' rent"];
assert.deepEqual(await call("break_down_todo", { id: 2 }), { todo: second, steps });
await fails("break_down_todo", { id: 2 }, /no text/);
await fails("break_down_todo", { id: 99 }, /99.*list_todos/);
await fails("break_down_todo", { id: 2 }, /no model/, other);

// Updates, for this client's changes and for another's.
const updates = new EventEmitter();
client.setNotificationHandler("notifications/resources/updated", ({ params }) => void updates.emit(params.uri));
const uris = ["todo://open", "todo://item/3"];
if (era === "modern") await client.listen({ resourceSubscriptions: uris });
else for (const uri of uris) await client.subscribeResource({ uri });
const heard = () => Promise.all(uris.map((uri) => once(updates, uri)));
await Promise.all([heard(), call("set_todo_done", { id: 3 })]);
await Promise.all([heard(), call("delete_todo", { id: 3 }, other)]);
assert.equal((await call("add_todo", { title: "After a deletion" })).id, 4);

console.log(client.getNegotiatedProtocolVersion());
await Promise.all([client.close(), other.close()]);
