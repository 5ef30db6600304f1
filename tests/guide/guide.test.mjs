// Follows docs/guide.md from top to bottom in a scratch home, with the real window, servers, keychain and agent.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";
import { writeFiles } from "../agents/agents.mjs";
import { REPOSITORY, until, withApp } from "../window/harness/index.mjs";
import { Provider } from "../window/provider.mjs";
import { isShown, stepsOf } from "./markdown.mjs";
import { Camera, IMAGES } from "./pictures.mjs";
import { AT_PICTURE, BEFORE, confirm, DURING } from "./reader.mjs";
import { startRegistry } from "./registry.mjs";
import { Terminal } from "./terminal.mjs";

const STEPS = stepsOf(readFileSync(join(REPOSITORY, "docs/guide.md"), "utf8"));
const CONFIRM = "Confirm this command in Wicket's window.";

/** Gives the home what the guide expects of its reader's computer. */
async function install(app) {
  const { desktop } = app;
  symlinkSync(join(dirname(app.binary), "wicket"), join(desktop.folder("bin"), "wicket"));
  // The agent and its model get only loopback. The gateway reaches the window through a Unix socket.
  const isolated = `bwrap --unshare-net --dev-bind / / --die-with-parent '${process.execPath}'`;
  const claude = `#!/bin/sh\nexec ${isolated} '${join(import.meta.dirname, "claude.mjs")}' "$@"\n`;
  writeFileSync(join(desktop.folder("bin"), "claude"), claude, { mode: 0o755 });
  writeFiles(desktop.env.HOME, {
    ".claude.json": "{}\n",
    ".npmrc": `registry=${await startRegistry()}\naudit=false\nfund=false\nupdate-notifier=false\nprogress=false\n`,
  });
}

/** Starts what stands in for the guide's example addresses, and returns each name in the guide with its real value. */
async function standIns(app, provider) {
  const server = app.desktop.spawn(process.execPath, [join(REPOSITORY, "tests/servers/oidc/server.mjs")]);
  return [
    [
      "https://notes.example.com/mcp",
      await until("the notes server", () => /^http:\S+\/mcp$/m.exec(server.output)?.[0]),
    ],
    ["https://models.example.com", (await provider.listen()).origin],
    ["/home/me", app.desktop.env.HOME],
    ["/usr/bin/wicket", join(dirname(app.binary), "wicket")],
  ];
}

/** Runs a command as the reader would, and returns what it printed, in the guide's names. */
async function runCommand(scene, names, { command, shown }) {
  const { app, terminal } = scene;
  async function takePart() {
    if (shown.includes(CONFIRM)) await confirm(scene);
    for (const [, prompt, line] of shown.matchAll(/(\[y\/N\]) (\w+)$/gm)) await terminal.answer(prompt, line);
  }
  const actionIn = (actions) => Object.entries(actions).find(([part]) => command.includes(part))?.[1];
  await app.focusWindow();
  await actionIn(BEFORE)?.(scene);
  const typed = names.reduce((text, [name, real]) => text.replaceAll(name, real), command);
  // The terminal is in front, so a question opens at once, even if the window's focus is in a text box.
  await app.blurWindow();
  await Promise.all([terminal.run(typed), takePart(), actionIn(DURING)?.(scene)]);
  return names.reduce((text, [name, real]) => text.replaceAll(real, name), terminal.screen);
}

async function follow(app) {
  const scene = { app, terminal: new Terminal(app), camera: new Camera(app), provider: new Provider() };
  const names = await standIns(app, scene.provider);
  await app.resize(1360, 800);
  /** One run reports every output that is out of date. @type {number[]} */
  const outdated = [];
  for (const step of STEPS) {
    if (step.kind === "file") {
      writeFileSync(resolve(scene.terminal.folder, step.path), step.text);
    } else if (step.kind === "picture") {
      await app.focusWindow();
      await AT_PICTURE[step.name]?.(scene);
      assert.ok(scene.camera.taken.has(step.name), `Nothing takes the picture at line ${step.line}.`);
    } else {
      const printed = await runCommand(scene, names, step);
      if (isShown(step.shown, printed)) continue;
      console.error(`docs/guide.md:${step.line} should read:\n$ ${step.command}\n${printed}`);
      outdated.push(step.line);
    }
  }
  assert.deepEqual(outdated, [], "The commands at these lines print something else than the guide shows.");
}

test("the guide's commands print what it shows, and its steps in the window work", () =>
  withApp("guide", { keyring: true, env: { WICKET_HOME: undefined }, prepare: install }, follow));

test("docs/images holds the guide's pictures and no others", () => {
  const names = STEPS.filter(({ kind }) => kind === "picture").map(({ name }) => `${name}.png`);
  assert.deepEqual(readdirSync(IMAGES).sort(), names.sort());
});

test("only times, padding and what the guide leaves out may differ from its output", () => {
  const shown = "ID  TOOK\n1   3 ms\n...\nOpen https://...\n";
  assert.ok(isShown(shown, "ID TOOK\n1 1.5 s\n2 4 ms\nOpen https://a.example/b\n"));
  assert.ok(!isShown(shown, "ID TOOK\n2 3 ms\nOpen https://a\n"));
  assert.ok(!isShown(shown, "ID TOOK\n1 3 ms\nOpen https://a\nerror: It failed.\n"));
  assert.ok(!isShown("", "error: It failed.\n"));
  assert.throws(() => stepsOf("```sh\nwicket list\n```\n"), /line 1/);
});
