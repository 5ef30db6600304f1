// What the network filter adds to a start and to a connection, and its throughput, beside Anthropic's sandbox-runtime.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { alone, compared, inTurns, less, median, timed, under } from "../figures.mjs";
import { peakMib } from "../processes.mjs";

const WICKET = join(dirname(resolve(process.env.WICKET_DESKTOP ?? "")), "wicket");
const SERVER = fileURLToPath(new URL("../network-server.mjs", import.meta.url));
const PEER = fileURLToPath(new URL("../node_modules/@anthropic-ai/sandbox-runtime/dist/cli.js", import.meta.url));
const STARTS = 21;
const ROUNDS = 5;
const CONNECTIONS = 200;
const MIB = 1024;
const CHUNK = Buffer.alloc(1 << 20);

/** Listens on loopback, and sends each client as many bytes as it asks for. */
async function listen() {
  const listener = createServer({ noDelay: true }, (socket) => {
    socket.on("error", () => socket.destroy());
    socket.once("data", (asked) => {
      let left = Number(asked);
      const send = () => {
        while (left > 0) {
          const chunk = CHUNK.subarray(0, left);
          left -= chunk.length;
          if (!socket.write(chunk)) return socket.once("drain", send);
        }
      };
      send();
    });
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return listener;
}

/** Returns the four ways to run the server, each as a function of the work. @param {string} folder @param {number} port */
async function prepare(folder, port) {
  const env = {
    PATH: process.env.PATH,
    HOME: join(folder, "user"),
    WICKET_HOME: join(folder, "home"),
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${folder}/no-bus`,
  };
  mkdirSync(env.HOME);
  /** @param {string} program @param {...string} args */
  async function run(program, ...args) {
    const running = promisify(execFile)(program, args, { env, cwd: env.HOME });
    let mib = 0;
    const watch = setInterval(() => {
      mib = Math.max(mib, peakMib(running.child.pid ?? 0));
    }, 50);
    const { stdout } = await running.finally(() => clearInterval(watch));
    return { stdout, mib };
  }
  const server = [process.execPath, SERVER, String(port)];
  await run(WICKET, "add", "open", "--root", env.HOME, "--", ...server);
  await run(WICKET, "add", "filtered", "--root", env.HOME, "--network", `localhost:${port}`, "--", ...server);
  const settings = join(folder, "peer.json");
  const filesystem = { denyRead: [], allowWrite: [], denyWrite: [] };
  writeFileSync(
    settings,
    JSON.stringify({ network: { allowedDomains: ["127.0.0.1"], deniedDomains: [] }, filesystem }),
  );
  const call = (/** @type {string} */ name) => (/** @type {number} */ count, /** @type {number} */ bytes) =>
    run(WICKET, "call", name, "measure", "--args", JSON.stringify({ count, bytes }), "--yes");
  const plain =
    (/** @type {string[]} */ ...wrapper) =>
    (/** @type {number} */ count, /** @type {number} */ bytes) =>
      run(...wrapper, ...server, String(count), String(bytes));
  return [call("open"), call("filtered"), plain(), plain(process.execPath, PEER, "--settings", settings)];
}

export async function* measure() {
  const folder = mkdtempSync(join(tmpdir(), "wicket-bench"));
  const listener = await listen();
  try {
    const ways = await prepare(folder, listener.address().port);
    const each = (/** @type {number} */ rounds, work) =>
      inTurns(
        rounds,
        ways.map((way) => () => work(way)),
      );
    const medianTimes = (runs) => runs.map(({ stdout }) => median(JSON.parse(stdout)));
    /** @param {string} work @param {number} limit @param {number[][]} times */
    const added = (work, limit, [open, filtered, plain, peer]) => ({
      ...compared(work, "ms", less(filtered, open), ["sandbox-runtime", less(peer, plain)]),
      ...under(limit, "ms", median(less(filtered, open))),
    });

    const starts = await each(STARTS, (way) => timed(() => way(0, 0)));
    yield added("Added to a confined server's start by its filter", 20, starts);
    const connections = await each(ROUNDS, (way) => way(CONNECTIONS, 1));
    yield added("Added to a new connection", 1, connections.map(medianTimes));
    const downloads = await each(ROUNDS, (way) => way(1, MIB << 20));
    const [direct, filtered, , peer] = downloads.map(medianTimes);
    yield compared("A download of 1 GiB through the filter", "ms", filtered, ["Direct", direct], 2);
    yield compared("The same, beside the peer", "ms", filtered, ["sandbox-runtime", peer]);
    yield alone("Peak memory of `wicket call` meanwhile", "MiB", Math.max(...downloads[1].map(({ mib }) => mib)));
  } finally {
    listener.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
