// Runs one agent and its model where there is only loopback. The parent process decides each of the model's calls.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { AGENTS } from "./agents.mjs";
import { startModel } from "./model.mjs";

const { url, requests } = await startModel(async (result) => {
  process.send({ result });
  const [{ step }] = await once(process, "message");
  return step;
});
const { command, env } = AGENTS.find(({ name }) => name === process.argv[2]).launch(url);
const agent = spawn(command[0], command.slice(1), {
  env: { ...process.env, ...env },
  stdio: ["ignore", "inherit", "inherit"],
});
const [status] = await once(agent, "exit");
process.send({ status, requests }, () => process.exit());
