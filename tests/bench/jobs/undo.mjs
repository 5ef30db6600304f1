// What undo adds to a call in a large project, beside the shadow Git repository in which editors keep checkpoints.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { using } from "../contender.mjs";
import { EchoClient } from "../echo-client.mjs";
import { alone, compared, inTurns, less, median, timed } from "../figures.mjs";
import { Wicket } from "../wicket.mjs";

const FILESYSTEM = join(
  import.meta.dirname,
  "../../servers/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js",
);
/** The targets hold for the first size. */
const SIZES = (process.env.WICKET_BENCH_FILES ?? "20000,200000").split(",").map(Number);
const FILES_A_FOLDER = 20;
const ROUNDS = 30;
const COMMAND_ROUNDS = 5;

/** Writes files of 1 to 7 kB that all differ. @param {string} project @param {number} count */
function fill(project, count) {
  for (let file = 0; file < count; file++) {
    const folder = Math.floor(file / FILES_A_FOLDER);
    const path = join(project, `part-${Math.floor(folder / 30)}`, `module-${folder}`);
    if (file % FILES_A_FOLDER === 0) mkdirSync(path, { recursive: true });
    const lines = Array.from({ length: 30 + (file % 150) }, (_, line) => `export const value${line} = ${file * line};`);
    writeFileSync(join(path, `file-${file}.js`), `// ${file}\n${lines.join("\n")}\n`);
  }
}

/** @param {string} folder */
const diskMb = (folder) => Number.parseInt(execFileSync("du", ["-sk", folder], { encoding: "utf8" }), 10) / 1000;

/** @param {Wicket} wicket @param {string} project */
async function openGateway(wicket, project) {
  await wicket.cli("add", "files", "--root", project, "--unconfined", "--", process.execPath, FILESYSTEM, project);
  await wicket.cli("rule", "allow", "files");
  await wicket.cli("rule", "allow", "files", "--app", "bench");
  await wicket.cli("tools", "files");
  const env = { ...wicket.desktop.env, ...wicket.env };
  const client = new EchoClient(env, [wicket.command, "gateway", "--app", "bench", "--headless"], "");
  await client.open();
  return client;
}

/** @param {Wicket} on @param {Wicket} off With undo switched off. @param {number} count */
async function race(on, off, count) {
  const project = join(on.desktop.root, "project");
  const shadow = join(on.desktop.root, "shadow.git");
  fill(project, count);
  const git = (/** @type {string[]} */ ...args) =>
    execFileSync("git", ["-c", "gc.auto=0", "-c", "user.name=B", "-c", "user.email=b@example.com", ...args], {
      cwd: project,
      env: { PATH: process.env.PATH, GIT_DIR: shadow, GIT_WORK_TREE: project },
    });
  const checkpoint = async () => [git("add", "-A"), git("commit", "-qm", "Checkpoint")];
  git("init", "-q", "-b", "main");
  await off.cli("setting", "undo-days", "0");

  const path = join(project, "part-0/module-0/file-0.js");
  let edits = 0;
  const content = () => `export const edit = ${edits++};\n`;
  const write = (/** @type {EchoClient} */ client) => () =>
    timed(() => client.callTool("files__write_file", { path, content: content() }));
  const read = (/** @type {EchoClient} */ client) => () =>
    timed(() => client.callTool("files__read_text_file", { path }));
  const command = (/** @type {Wicket} */ wicket) => () =>
    timed(() => wicket.cli("call", "files", "write_file", `path=${path}`, `content=${content()}`));
  const clients = [await openGateway(on, project), await openGateway(off, project)];
  try {
    const first = { ours: (await write(clients[0])()) - (await write(clients[1])()), git: await timed(checkpoint) };
    const disk = { ours: diskMb(join(on.home, "undo")), git: diskMb(shadow) };
    const writes = await inTurns(ROUNDS, [...clients.map(write), () => timed(checkpoint)]);
    const reads = await inTurns(10 * ROUNDS, clients.map(read));
    const commands = await inTurns(COMMAND_ROUNDS, [on, off].map(command));
    const { changes } = on.sql("SELECT count(*) AS changes FROM changes");
    assert.equal(changes, 1 + ROUNDS + COMMAND_ROUNDS, "Not every change was recorded.");
    return { first, disk, writes, reads, commands };
  } finally {
    for (const client of clients) client.close();
  }
}

export async function* measure() {
  for (const count of SIZES) {
    const { first, disk, writes, reads, commands } = await using(Wicket, { servers: 0 }, (on) =>
      using(Wicket, { servers: 0 }, (off) => race(on, off, count)),
    );
    const hasTargets = count === SIZES[0];
    const files = `${count.toLocaleString("en")} files`;
    const added = less(writes[0], writes[1]);
    yield alone(`What undo adds to a write among ${files}`, "ms", median(added), hasTargets ? 15 : undefined);
    yield compared(
      "The same, beside a checkpoint",
      "ms",
      added,
      ["Shadow Git", writes[2]],
      hasTargets ? 0.5 : undefined,
    );
    yield compared("A read there", "ms", reads[0], ["Undo off", reads[1]]);
    yield compared("A whole `wicket call` that writes there", "ms", commands[0], ["Undo off", commands[1]]);
    yield compared(`The first copy of ${files}`, "ms", first.ours, ["Shadow Git", first.git]);
    yield compared("The disk that it takes", "MB", disk.ours, ["Shadow Git", disk.git]);
  }
}
