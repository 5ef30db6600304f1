// Three real agents, each set up by `wicket connect`, work at the same time in two repositories behind the real window.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { REPOSITORY, until, withApp } from "../window/harness/index.mjs";
import { button, FILESYSTEM } from "../window/steps.mjs";
import { AGENTS, MODULES } from "./agents.mjs";
import { agentEnvironment, connectAgents, wicket } from "./connecting.mjs";
import { drive } from "./drive.mjs";
import { answerDuring } from "./person.mjs";
import { contentsOf, git, makeRepository, servePages } from "./repositories.mjs";
import { askForTheOther, fixTheCart, meetingPoint } from "./task.mjs";

const MOST_DIALOGS = 10;
const CALLS_IN_A_TASK = 15;

/** The servers as a person has them in an agent's settings, written for one repository. */
function serversFor(folder) {
  const browser = ["--headless", "--isolated", "--no-sandbox", "--executable-path", "/usr/bin/chromium"];
  return {
    filesystem: { command: process.execPath, args: [FILESYSTEM, folder] },
    git: { command: join(REPOSITORY, "tests/servers/.venvs/mcp2/bin/mcp-server-git"), args: ["--repository", folder] },
    sqlite: {
      command: join(import.meta.dirname, ".venv/bin/mcp-server-sqlite"),
      args: ["--db-path", join(folder, "orders.db")],
    },
    playwright: { command: process.execPath, args: [join(MODULES, "@playwright/mcp/cli.js"), ...browser] },
    fetch: {
      command: join(REPOSITORY, "tests/servers/.venvs/fetch/bin/mcp-server-fetch"),
      args: ["--allow-private-ips"],
    },
  };
}

const sessionsOf = async (app, ...flags) =>
  JSON.parse(await app.cli("session", "list", "--json", ...flags)).filter(({ kind }) => kind === "app");

/**
 * Runs the three agents at once, each in its repository of `places`, and returns the dialogs that they raised.
 * `whileAllRun` is called once all have finished the task, and none has ended.
 */
async function round(app, site, places, { others, whileAllRun }) {
  const allBrowsing = meetingPoint(AGENTS.length);
  const allFinished = meetingPoint(AGENTS.length);
  let checked;
  const env = agentEnvironment(app.desktop.env.HOME);
  const runs = AGENTS.map((agent, index) =>
    drive(agent, { folder: places[index].folder, env }, async (call) => {
      await fixTheCart(call, { agent: agent.name, own: places[index], site, allBrowsing });
      await allFinished();
      checked ??= whileAllRun();
      await checked;
      if (others) await askForTheOther(call, others[index]);
    }),
  );
  return answerDuring(app, Promise.all(runs), () => checked !== undefined);
}

const sessionRow = (app, title, { name }) =>
  app.page
    .byRole("listbox", "Sessions")
    .byRole("option")
    .having(new RegExp(`${title} ?${name}.*${CALLS_IN_A_TASK} calls`, "s"));

async function assertSessions(app, places) {
  const listed = (await sessionsOf(app, "--now")).map(({ name, project, calls }) => [name, project, calls]);
  assert.deepEqual(
    listed.sort(),
    AGENTS.map(({ name }, index) => [name, places[index].folder, CALLS_IN_A_TASK]),
  );
  for (const [index, { title }] of AGENTS.entries()) await sessionRow(app, title, places[index]).waitFor();
  await app.screenshot("agents-sessions");
}

test("three agents work in two repositories", (run) =>
  withApp("agents", { keyring: true }, async (app) => {
    const [shop, blog] = ["shop", "blog"].map((name) => makeRepository(app.desktop.folder(`user/code/${name}`), name));
    const site = await servePages();
    const servers = serversFor(shop.folder);
    const dialogs = [];
    let shopBefore;

    /** Reports a part of the run by itself. Later parts build on it, so its failure ends the run. */
    async function stage(name, body) {
      let failure;
      await run.test(name, async (part) => {
        try {
          await body(part);
        } catch (error) {
          failure = error;
          throw error;
        }
      });
      if (failure) throw failure;
    }

    await stage("each is connected in one step, to one copy of each server", async () => {
      const moved = await connectAgents(app, shop.folder, servers, "--follow-project");
      assert.deepEqual(
        moved,
        AGENTS.map(() => Object.keys(servers).sort()),
      );
      await button(app.page, "Activity").click();
      await app.page.byRole("radio", "Sessions").click();
    });

    await stage("each is a session, and sees neither the other repository nor another's browser", async () => {
      const first = [shop, blog, shop];
      const second = [blog, shop, blog];
      dialogs.push(
        ...(await round(app, site, first, { others: second, whileAllRun: () => assertSessions(app, first) })),
      );
      await until("the sessions to end", async () => (await sessionsOf(app, "--now")).length === 0);
      shopBefore = contentsOf(shop.folder);
      dialogs.push(...(await round(app, site, second, { whileAllRun: () => assertSessions(app, second) })));
      for (const { folder } of [shop, blog]) assert.equal(git(folder, "rev-list", "--count", "HEAD"), "4\n");
    });

    await run.test(`their tasks raise at most ${MOST_DIALOGS} dialogs in all`, (step) => {
      for (const { words, isOnce } of dialogs) step.diagnostic(isOnce ? `Outside the task: ${words}` : words);
      const count = dialogs.filter(({ isOnce }) => !isOnce).length;
      step.diagnostic(`${count} dialogs for ${2 * AGENTS.length * CALLS_IN_A_TASK} calls`);
      assert.ok(count > 0 && count <= MOST_DIALOGS);
    });

    await stage("one agent's task is reviewed and undone, byte for byte", async () => {
      assert.notDeepEqual(contentsOf(shop.folder), shopBefore);
      await sessionRow(app, "Codex", shop).click();
      const session = app.page.byRole("region", "Session");
      await session.having(/cart\.test\.js.*Git: commit|Git: commit.*cart\.test\.js/s).waitFor();
      await app.screenshot("agents-review");
      await button(session, "Undo all…").click();
      const asking = app.page.byRole("alertdialog");
      await asking.waitFor();
      await app.screenshot("agents-undo");
      await button(asking, /^Undo \d+ changes$/).click();
      await asking.waitForGone();
      assert.deepEqual(contentsOf(shop.folder), shopBefore);
    });

    await stage("once disconnected, each has its own servers and its own question again", async () => {
      const env = agentEnvironment(app.desktop.env.HOME);
      const path = join(shop.folder, "unasked");
      const move = { source: join(shop.folder, "about.txt"), destination: path };
      for (const agent of AGENTS) {
        await wicket(app, shop.folder, "disconnect", agent.name);
        await drive(agent, { folder: shop.folder, env }, async (call) => {
          // Gemini CLI does not offer a tool at all if it would have to ask about it.
          assert.match(JSON.stringify(await call("filesystem", "move_file", move)), /permission|approval|not found/);
        });
        assert.equal(existsSync(path), false, `${agent.name} has nobody to ask`);
      }
      const found = JSON.parse(await app.cli("connect", "--json"));
      assert.deepEqual(
        found.map(({ connected, ownServers }) => [connected, ownServers.sort()]),
        AGENTS.map(() => [false, Object.keys(servers).sort()]),
      );
    });
  }));
