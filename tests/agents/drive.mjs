// Lets a script play the model of a real agent, one call at a time.

import { spawn } from "node:child_process";
import { on } from "node:events";
import { join } from "node:path";

const ISOLATED = join(import.meta.dirname, "isolated.mjs");

/** @typedef {(server: string, tool: string, args?: object) => Promise<unknown>} Call Returns what the model is told. */

/**
 * Starts an agent in `folder`, runs `task` as its model, and returns the requests that the agent sent.
 * @param {import("./agents.mjs").Agent} agent
 * @param {{ folder: string, env: Record<string, string> }} place
 * @param {(call: Call) => Promise<void>} task
 * @returns {Promise<{ body: any, tools: any[] }[]>}
 */
export async function drive(agent, { folder, env }, task) {
  // The gateway reaches the desktop through a Unix socket, which needs no network.
  const isolation = ["--unshare-net", "--dev-bind", "/", "/", "--die-with-parent"];
  const child = spawn("bwrap", [...isolation, process.execPath, ISOLATED, agent.name], {
    cwd: folder,
    env,
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output += text;
    });
  }
  const messages = on(child, "message", { close: ["close"] });
  const next = async () => (await messages.next()).value?.[0] ?? { status: "none" };
  async function result() {
    const message = await next();
    if ("status" in message)
      throw new Error(`${agent.name} ended early, with the status ${message.status}:\n${output}`);
    return message.result;
  }
  try {
    await result();
    await task((server, tool, args = {}) => {
      child.send({ step: { server, tool, args } });
      return result();
    });
    child.send({});
    const { status, requests } = await next();
    if (status !== 0) throw new Error(`${agent.name} ended with the status ${status}:\n${output}`);
    return requests;
  } finally {
    child.kill();
  }
}
