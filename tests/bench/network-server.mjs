// A server whose tool `measure` times connections to a port of localhost. With a count, it does that once and exits.

import { once } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";

const port = Number(process.argv[2]);
/** Sandbox-runtime offers only a proxy, which a client must use by itself. */
const proxy = process.env.SANDBOX_RUNTIME ? new URL(process.env.HTTP_PROXY ?? "") : undefined;

async function open() {
  const socket = connect({ host: "127.0.0.1", port: proxy ? Number(proxy.port) : port, noDelay: true });
  if (proxy) {
    const login = btoa(decodeURIComponent(`${proxy.username}:${proxy.password}`));
    socket.write(
      `CONNECT 127.0.0.1:${port} HTTP/1.1\r\nHost: localhost\r\nProxy-Authorization: Basic ${login}\r\n\r\n`,
    );
    const [reply] = await once(socket, "data");
    if (!String(reply).includes(" 200 ")) throw new Error(`The proxy answered ${reply}`);
  }
  return socket;
}

/** The milliseconds that it takes to connect, ask for so many bytes and receive them. @param {number} bytes */
async function download(bytes) {
  const start = performance.now();
  const socket = await open();
  socket.write(String(bytes));
  let received = 0;
  await new Promise((resolve, reject) => {
    socket.on("error", reject).on("end", () => reject(new Error(`Only ${received} bytes came.`)));
    socket.on("data", (chunk) => {
      received += chunk.length;
      if (received === bytes) resolve(undefined);
    });
  });
  socket.destroy();
  return performance.now() - start;
}

/** @param {{ count: number, bytes: number }} work */
async function measure({ count, bytes }) {
  const times = [];
  while (times.length < count) times.push(await download(bytes));
  return JSON.stringify(times);
}

if (process.argv[3]) {
  console.log(await measure({ count: Number(process.argv[3]), bytes: Number(process.argv[4]) }));
} else {
  for await (const line of createInterface(process.stdin)) {
    const { id, method, params } = JSON.parse(line);
    const results = {
      initialize: async () => ({
        protocolVersion: "2025-06-18",
        capabilities: { tools: {} },
        serverInfo: { name: "network", version: "1" },
      }),
      "tools/list": async () => ({ tools: [{ name: "measure", inputSchema: { type: "object" } }] }),
      "tools/call": async () => ({ content: [{ type: "text", text: await measure(params.arguments) }] }),
    };
    const result = await results[method]?.();
    const reply = result ? { result } : { error: { code: -32601, message: "Method not found" } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
  }
}
