// The to-do list as an MCP App. It speaks the extension's JSON-RPC itself, so the sample needs no bundler.

/** @typedef {{ id: number, title: string, done: boolean, priority: string, due?: string }} Todo */
/** @typedef {{ theme?: string, styles?: { variables?: Record<string, string>, css?: { fonts?: string } } }} Context */

/** @type {Map<number, { resolve: (result: unknown) => void, reject: (error: unknown) => void }>} */
const waiting = new Map();
let lastId = 0;
/** @type {Todo[]} */
let todos = [];
/** The tool's arguments, which Refresh uses again. */
let filter = {};

/** @param {string} selector @param {ParentNode} [within] @returns {any} */
const find = (selector, within = document) => within.querySelector(selector);
/** @param {object} message */
const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

/** @param {string} method @param {object} params @returns {Promise<any>} */
function request(method, params) {
  const id = ++lastId;
  post({ id, method, params });
  return new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
}

/** Shows a failure, and then gives `undefined`. @param {string} name @param {object} values @returns {Promise<any>} */
async function callTool(name, values) {
  const result = await request("tools/call", { name, arguments: values }).catch((error) => ({
    isError: true,
    content: [{ text: error.message }],
  }));
  find("[role=alert]").textContent = result.isError ? result.content[0].text : "";
  return result.isError ? undefined : result.structuredContent;
}

function count() {
  const open = todos.filter(({ done }) => !done).length;
  find("h1").textContent = todos.length === 0 ? "Nothing to do yet" : `${open} open, ${todos.length - open} done`;
}

/** @param {Todo} todo @returns {Node} */
function row(todo) {
  const item = find("template").content.cloneNode(true);
  const details = [todo.priority !== "normal" && `${todo.priority} priority`, todo.due && `due ${todo.due}`];
  find(".title", item).textContent = todo.title;
  find(".details", item).textContent = details.filter(Boolean).join(" · ");
  const box = find("input", item);
  box.checked = todo.done;
  box.onchange = async () => {
    Object.assign(todo, await callTool("set_todo_done", { id: todo.id, done: box.checked }));
    box.checked = todo.done;
    count();
  };
  return item;
}

/** @param {Todo[]} list */
function show(list = todos) {
  todos = list;
  find("ul").replaceChildren(...todos.map(row));
  count();
}

/** @param {Context} context */
function takeUp({ theme, styles }) {
  const { style } = document.documentElement;
  if (theme) style.colorScheme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) style.setProperty(name, value);
  if (styles?.css?.fonts) find("#fonts").textContent = styles.css.fonts;
}

addEventListener("message", ({ source, data: { id, method, params, result, error } }) => {
  if (source !== parent) return;
  if (method === "ui/notifications/tool-input") filter = params.arguments ?? {};
  else if (method === "ui/notifications/tool-result") show(params.structuredContent?.todos);
  else if (method === "ui/notifications/host-context-changed") takeUp(params);
  else if (method === "ui/resource-teardown" || method === "ping") post({ id, result: {} });
  else if (method === undefined) {
    if (error) waiting.get(id)?.reject(error);
    else waiting.get(id)?.resolve(result);
    waiting.delete(id);
  }
});

find("#refresh").onclick = async () => show((await callTool("list_todos", filter))?.todos);
find("form").onsubmit = async (/** @type {SubmitEvent} */ event) => {
  event.preventDefault();
  const added = await callTool("add_todo", { title: find("#title").value });
  if (!added) return;
  find("#title").value = "";
  show([...todos, added]);
};

request("ui/initialize", {
  protocolVersion: "2026-01-26",
  appInfo: { name: "To-do list", version: "1" },
  appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
}).then(({ hostContext }) => {
  takeUp(hostContext);
  post({ method: "ui/notifications/initialized" });
  const report = () =>
    post({ method: "ui/notifications/size-changed", params: { height: document.body.scrollHeight } });
  new ResizeObserver(report).observe(document.body);
});
