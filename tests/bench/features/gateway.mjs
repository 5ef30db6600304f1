// The features of the gateway, as an app that works in the project meets them.

import assert from "node:assert/strict";
import { EchoClient } from "../echo-client.mjs";
import { timed } from "../figures.mjs";
import { watchCpu } from "../processes.mjs";
import { medianCost } from "./home.mjs";
import { many } from "./inputs.mjs";

const ROUNDS = 5;

/**
 * Yields each feature's name and cost.
 * @param {import("./home.mjs").Home} home
 * @returns {AsyncGenerator<[string, import("./home.mjs").Cost]>}
 */
export async function* gateway(home) {
  const { inputs, size, project } = home;
  home.acceptApp("agent");
  home.acceptApp("searcher");
  home.sql("UPDATE apps SET search = 1 WHERE name = 'searcher'");
  const env = { ...home.desktop.env, ...home.env };
  const [agent, searcher] = ["agent", "searcher"].map(
    (app) => new EchoClient(env, [...home.gateway(app), "--headless", "--project", project], ""),
  );
  const records = many(size.records, inputs.record);
  const code = inputs.code(size.records);
  let writes = 0;
  const write = (/** @type {string} */ content) =>
    agent.callTool("shop__write_file", { path: `${project}/notes.js`, content: `// ${writes++}\n${content}` });
  /** @param {string} method @param {object} params */
  const ask = async (method, params = {}) => {
    const reply = await agent.ask(method, params);
    assert.ok(reply.result, JSON.stringify(reply));
  };
  const search = () => searcher.callTool("search_tools", { query: inputs.sentence() });

  /** Each has its name, its work, and how often that is done. @type {[string, () => Promise<unknown>, number?][]} */
  const table = [
    ["the first list of tools", () => agent.open().then(() => agent.tools()), 1],
    ["a later list of tools", () => agent.tools()],
    ["the first search", () => searcher.open().then(search), 1],
    ["a later search", search],
    ["the first call", () => agent.callTool("shop__ping", {}), 1],
    // The first call has begun to compare the project with its copy, which the next figures should not include.
    ["the first routine write", () => write(""), 1],
    ["a routine write", () => write("")],
    ["a later call", () => agent.callTool("shop__ping", {})],
    ["a call with large arguments", () => agent.callTool("shop__validate", { records })],
    ["a call with a large result", () => agent.callTool("shop__report", {})],
    ["the list of resources", () => ask("resources/list")],
    ["a large resource", () => ask("resources/read", { uri: "docs://guide" })],
    ["the list of prompts", () => ask("prompts/list")],
    ["a large prompt", () => ask("prompts/get", { name: "shop__brief" })],
    ["a routine mail", () => agent.callTool("shop__send_mail", { to: home.known, body: inputs.prose(10) })],
    ["a routine write of a large file", () => write(code)],
  ];
  try {
    for (const [name, work, rounds = ROUNDS] of table) {
      const cost = await medianCost(rounds, async () => {
        const cpuMs = watchCpu([(name.endsWith("search") ? searcher : agent).pid]);
        return { ms: await timed(work), cpuMs: cpuMs() };
      });
      yield [`Gateway: ${name}`, cost];
    }
  } finally {
    agent.close();
    searcher.close();
  }
}
