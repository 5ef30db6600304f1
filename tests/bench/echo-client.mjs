// The least MCP clients that can time echoes, over stdio and over Streamable HTTP.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { Agent, request } from "node:http";
import { createInterface } from "node:readline";

/** A transport adds `notify`, `request` and `close`. */
class Client {
  #tool;
  #lastId = 0;

  /** @param {string} tool */
  constructor(tool) {
    this.#tool = tool;
  }

  async open() {
    const clientInfo = { name: "bench", version: "1" };
    await this.ask("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
    await this.notify({ jsonrpc: "2.0", method: "notifications/initialized" });
  }

  async tools() {
    return (await this.ask("tools/list", {})).result.tools;
  }

  /** Calls its tool once, and returns the result. */
  async call() {
    return (await this.ask("tools/call", { name: this.#tool, arguments: { message: "hi" } })).result;
  }

  /** Each echo's milliseconds. @param {number} count */
  async echo(count) {
    const times = [];
    while (times.length < count) {
      const start = performance.now();
      const result = await this.call();
      times.push(performance.now() - start);
      assert.deepEqual(result?.content, [{ type: "text", text: "Echo: hi" }]);
    }
    return times;
  }

  /** Calls any tool, which must succeed. @param {string} name @param {object} args */
  async callTool(name, args) {
    const reply = await this.ask("tools/call", { name, arguments: args });
    assert.ok(reply.result && !reply.result.isError, JSON.stringify(reply));
  }

  /** @param {string} method @param {object} params */
  ask(method, params) {
    return this.request({ jsonrpc: "2.0", id: ++this.#lastId, method, params });
  }
}

export class EchoClient extends Client {
  #process;
  #lines;

  /** @param {NodeJS.ProcessEnv} env @param {string[]} command @param {string} tool */
  constructor(env, [program, ...args], tool) {
    super(tool);
    // The home folder is never a project, so a gateway there asks about none.
    this.#process = spawn(program, args, { env, cwd: env.HOME, stdio: ["pipe", "pipe", "ignore"] });
    this.#lines = createInterface(this.#process.stdout)[Symbol.asyncIterator]();
    this.pid = this.#process.pid ?? 0;
  }

  close() {
    this.#process.stdin.end();
  }

  /** @param {object} message */
  notify(message) {
    this.#process.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** @param {{ id: number }} message */
  async request(message) {
    this.notify(message);
    for (;;) {
      const { value, done } = await this.#lines.next();
      assert.ok(!done, `${this.#process.spawnfile} ended before it answered.`);
      const reply = JSON.parse(value);
      if (reply.id === message.id && !reply.method) return reply;
    }
  }
}

/** It keeps one connection open, and so costs its server less than the SDKs' `fetch` does. */
export class HttpEchoClient extends Client {
  #options;

  /** @param {number} port On loopback. @param {string} tool */
  constructor(port, tool) {
    super(tool);
    const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    this.#options = { host: "127.0.0.1", port, method: "POST", headers, agent: new Agent({ keepAlive: true }) };
  }

  close() {
    this.#options.agent.destroy();
  }

  /** Returns the response's body. @param {object} message @returns {Promise<string>} */
  notify(message) {
    return new Promise((resolve, reject) => {
      const sent = request(this.#options, (response) => {
        const session = response.headers["mcp-session-id"];
        if (session) this.#options.headers["mcp-session-id"] = session;
        let body = "";
        response.on("data", (piece) => (body += piece)).on("end", () => resolve(body));
      });
      sent.on("error", reject).end(JSON.stringify(message));
    });
  }

  /** @param {object} message */
  async request(message) {
    return JSON.parse(await this.notify(message));
  }
}
