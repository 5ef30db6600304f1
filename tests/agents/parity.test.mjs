// Compares what each agent's model and its servers get over a direct connection and through Wicket.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { windowTest } from "../window/harness/index.mjs";
import { EVERYTHING, FILESYSTEM } from "../window/steps.mjs";
import { AGENTS, writeFiles } from "./agents.mjs";
import { agentEnvironment, connectAgents, wicket } from "./connecting.mjs";
import { drive } from "./drive.mjs";
import { plainName } from "./model.mjs";

const CALLS = [
  ["witness", "report", { note: "Grüße", share: 1.5 }],
  ["witness", "report", { note: "fail" }],
  ["everything", "get-tiny-image"],
  ["everything", "get-structured-content", { location: "Chicago" }],
  ["everything", "get-resource-links", { count: 2 }],
  ["everything", "get-annotated-message", { messageType: "error" }],
  ["everything", "trigger-long-running-operation", { duration: 1, steps: 2 }],
  ["files", "list_allowed_directories"],
  ["files", "read_text_file", { path: "absent.txt" }],
];

/** Takes out of a result the time that it took, where the agent saved an image, and the names that the gateway must change. */
const comparable = (result) =>
  JSON.stringify(result)
    .replace(/source: [^\]]+/g, "")
    .replace(/Wall time: [\d.]+/g, "")
    .replace(/(wicket\/)?(witness|everything|files)(__|\/)/g, "");

async function observe(agent, folder, home) {
  const results = [];
  const [{ body, tools }] = await drive(agent, { folder, env: agentEnvironment(home) }, async (call) => {
    for (const step of CALLS) results.push(comparable(await call(...step)));
  });
  const named = tools.map(({ name, namespace, ...rest }) => [
    plainName([namespace, name].filter(Boolean).join("_")),
    rest,
  ]);
  const served = named.filter(([name]) => /^(witness|everything|files)_/.test(name));
  return { results, tools: new Map(served), prompt: JSON.stringify(body).replaceAll("\\n> ", "\\n") };
}

windowTest("each agent and its servers get through Wicket all that they get directly", async (app) => {
  const folder = app.desktop.folder("user/shop");
  execFileSync("git", ["init", "--quiet", folder]);
  const node = (...args) => ({ command: process.execPath, args });
  const servers = {
    everything: node(EVERYTHING),
    files: node(FILESYSTEM, folder),
    witness: node(join(import.meta.dirname, "witness.mjs")),
  };
  await wicket(app, folder, "project", "add", folder);
  await connectAgents(app, folder, servers);
  for (const tool of new Set(CALLS.map(([server, tool]) => `${server}/${tool}`))) {
    await wicket(app, folder, "rule", "allow", tool);
  }

  for (const agent of AGENTS) {
    const ownHome = app.desktop.folder(`direct-${agent.name}`);
    writeFiles(ownHome, agent.files(servers, true));
    const direct = await observe(agent, folder, ownHome);
    const through = await observe(agent, folder, app.desktop.env.HOME);

    assert.ok(direct.tools.size > 20 && direct.results[0].includes(folder), `${agent.name} has its servers`);
    // Wicket offers a server more than the agents do, such as sampling, so a server may list more tools to it.
    for (const [name, definition] of direct.tools) assert.deepEqual(through.tools.get(name), definition, name);
    for (const [index, [, tool]] of CALLS.entries()) {
      assert.equal(
        through.results[index],
        direct.results[index],
        `${tool} in ${agent.name}: ${through.results[index]}`,
      );
    }
    for (const words of ["Call report before anything else.\\nIt changes nothing.", "## Operational Patterns"]) {
      assert.ok(direct.prompt.includes(words) && through.prompt.includes(words), `${agent.name} is told “${words}”`);
    }
  }
});
