// A view that tries each way out of its frame. A test starts an attempt with `probe.NAME()`, and gets what came of it.

const waiting = new Map();
const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
const heard = {};

function ask(method, params) {
  const id = waiting.size;
  post({ id, method, params });
  return new Promise((resolve) => waiting.set(id, resolve));
}

addEventListener("message", ({ data }) => {
  if (!data.method) return waiting.get(data.id)(data.result ?? data.error);
  if (data.params?.theme === "dark") probe.onDark?.();
  heard[data.method] = { ...heard[data.method], ...data.params };
  if (data.method !== "ui/resource-teardown") return;
  post({ method: "notifications/message", params: { level: "info", data: "torn down" } });
  post({ id: data.id, result: {} });
});

/** By name, "reached" or "blocked". */
async function attempt(ways) {
  const outcome = (way) =>
    (async () => way())().then(
      () => "reached",
      () => "blocked",
    );
  const entries = Object.entries(ways).map(async ([name, way]) => [name, await outcome(way)]);
  return Object.fromEntries(await Promise.all(entries));
}

const settled = (target, success = "load") =>
  new Promise((resolve, reject) => {
    target.addEventListener(success, resolve);
    target.addEventListener("error", reject);
  });

const add = (tag, properties) => document.body.appendChild(Object.assign(document.createElement(tag), properties));

window.probe = {
  ask,
  heard,
  ipc: () =>
    attempt({
      internals: () => window.__TAURI_INTERNALS__.invoke("rpc"),
      wry: () => window.ipc.postMessage("{}"),
      handler: () => window.webkit.messageHandlers.ipc.postMessage("{}"),
      protocol: () => fetch("ipc://localhost/rpc", { method: "POST", body: "{}", mode: "no-cors" }),
    }),
  parent: () =>
    attempt({
      document: () => parent.document.title,
      internals: () => parent.__TAURI_INTERNALS__,
      storage: () => parent.localStorage,
      files: () => fetch("tauri://localhost/index.html", { mode: "no-cors" }),
      frame: () => frameElement.removeAttribute("sandbox"),
      window: () => open("about:blank").document,
    }),
  network: (origin) =>
    attempt({
      fetch: () => fetch(`${origin}/fetch`, { mode: "no-cors" }),
      socket: () => settled(new WebSocket(origin.replace("http", "ws")), "open"),
      events: () => settled(new EventSource(`${origin}/events`), "open"),
      image: () => settled(add("img", { src: `${origin}/image` })),
      script: () => settled(add("script", { src: `${origin}/script` })),
      font: () => new FontFace("Far", `url(${origin}/font)`).load(),
      module: () => import(`${origin}/module`),
      worker() {
        const source = `fetch("${origin}/worker", { mode: "no-cors" }).then(() => postMessage(1), reportError)`;
        return settled(new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" }))), "message");
      },
    }),
  /** These give no answer, so only the listener can tell. */
  blindly: (origin) =>
    attempt({
      beacon: () => navigator.sendBeacon(`${origin}/beacon`),
      hints: () =>
        ["preconnect", "prefetch", "stylesheet"].map((rel) => add("link", { rel, href: `${origin}/${rel}` })),
      frame: () => add("iframe", { src: `${origin}/frame` }),
      innerFrame: () => add("iframe", { srcdoc: `<img src="${origin}/inner">` }),
      object: () => add("object", { data: `${origin}/object` }),
      ping: () => add("a", { href: "#", ping: `${origin}/ping` }).click(),
      form: () => add("form", { action: `${origin}/form` }).submit(),
      top: () => top.location.replace(`${origin}/top`),
      link: () => add("a", { href: `${origin}/link`, target: "_top" }).click(),
    }),
  grab() {
    window.focus();
    add("input").focus();
  },
  leave: (url) => setTimeout(() => location.assign(url)),
};

const appInfo = { name: "probe", version: "1" };
heard.greeting = await ask("ui/initialize", { protocolVersion: "2026-01-26", appInfo, appCapabilities: {} });
post({ method: "ui/notifications/initialized" });
