// Sets the agents up as a person would: with servers of their own first, and then with `wicket connect`.

import { execFile } from "node:child_process";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { until } from "../window/harness/index.mjs";
import { button, dialog } from "../window/steps.mjs";
import { AGENTS, writeFiles } from "./agents.mjs";
import { openWaiting } from "./person.mjs";

/** The variables that an agent gets. They do not say where Wicket is, so its own settings must. */
export const agentEnvironment = (home) => ({ PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8" });

/** Runs `wicket` in a folder and returns its output. It confirms the command in the window if Wicket asks. */
export async function wicket(app, folder, ...args) {
  const options = { cwd: folder, env: { ...app.desktop.env, ...app.env } };
  const running = promisify(execFile)(join(dirname(app.binary), "wicket"), args, options);
  const asks = new Promise((asked) => {
    running.child.stderr.on("data", (text) => `${text}`.includes("Confirm this command") && asked(true));
  });
  if (await Promise.race([asks, running.then(() => false)])) {
    await until("the question", async () => (await openWaiting(app)) || dialog(app).count());
    await button(dialog(app), "Run it").click();
  }
  return (await running).stdout;
}

/** Gives each agent the servers, connects it, and returns the names that moved to Wicket for each. */
export async function connectAgents(app, folder, servers, ...flags) {
  const moved = [];
  for (const agent of AGENTS) {
    writeFiles(app.desktop.env.HOME, agent.files(servers, false));
    const connected = JSON.parse(await wicket(app, folder, "connect", agent.name, "--yes", "--json", ...flags));
    if (connected.left.length > 0) throw new Error(`${agent.name} kept servers: ${JSON.stringify(connected.left)}`);
    moved.push(connected.moved.sort());
  }
  return moved;
}
