// A server whose one tool runs the JavaScript that it is given, as a shell or a notebook does. Its variables last from
// call to call, so it can keep a file open. It works in the folder that its argument names.

import { execSync } from "node:child_process";
import * as fs from "node:fs";
import { createInterface } from "node:readline";

process.chdir(process.argv[2]);
const kept = {};
const sh = (/** @type {string} */ script) => execSync(script).toString();
const AsyncFunction = (async () => {}).constructor;
const tool = { name: "run", inputSchema: { type: "object", properties: { code: { type: "string" } } } };

/** @param {string} method @param {any} params */
async function answer(method, params) {
  if (method === "initialize") {
    const serverInfo = { name: "scripted", version: "1" };
    return { result: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo } };
  }
  if (method === "tools/list") return { result: { tools: [tool] } };
  if (method !== "tools/call") return { error: { code: -32601, message: "No such method." } };
  try {
    const value = await AsyncFunction("fs", "sh", "kept", params.arguments.code)(fs, sh, kept);
    return { result: { content: [{ type: "text", text: String(value) }] } };
  } catch (error) {
    return { result: { content: [{ type: "text", text: String(error) }], isError: true } };
  }
}

createInterface(process.stdin)
  .on("line", async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id !== undefined && method)
      console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(await answer(method, params)) }));
  })
  .on("close", () => process.exit());
