// The least MCP client that can time echoes over stdio.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

export class EchoClient {
  #process;
  #lines;
  #tool;
  #lastId = 0;

  /** @param {NodeJS.ProcessEnv} env @param {string[]} command @param {string} tool */
  constructor(env, [program, ...args], tool) {
    // The home folder is never a project, so a gateway there asks about none.
    this.#process = spawn(program, args, { env, cwd: env.HOME, stdio: ["pipe", "pipe", "ignore"] });
    this.#lines = createInterface(this.#process.stdout)[Symbol.asyncIterator]();
    this.#tool = tool;
    this.pid = this.#process.pid ?? 0;
  }

  async open() {
    const clientInfo = { name: "bench", version: "1" };
    await this.#ask("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
    this.#send({ method: "notifications/initialized" });
  }

  close() {
    this.#process.stdin.end();
  }

  async tools() {
    return (await this.#ask("tools/list", {})).result.tools;
  }

  /** Calls its tool once, and returns the result. */
  async call() {
    return (await this.#ask("tools/call", { name: this.#tool, arguments: { message: "hi" } })).result;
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
    const reply = await this.#ask("tools/call", { name, arguments: args });
    assert.ok(reply.result && !reply.result.isError, JSON.stringify(reply));
  }

  /** @param {object} message */
  #send(message) {
    this.#process.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /** @param {string} method @param {object} params */
  async #ask(method, params) {
    const id = ++this.#lastId;
    this.#send({ id, method, params });
    for (;;) {
      const { value, done } = await this.#lines.next();
      assert.ok(!done, `${this.#process.spawnfile} ended before it answered.`);
      const message = JSON.parse(value);
      if (message.id === id && !message.method) return message;
    }
  }
}
