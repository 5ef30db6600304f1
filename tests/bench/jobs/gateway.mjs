// An echo to server-everything: direct, through two other gateways, and through Wicket's, headless and attached.

import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../window/harness/index.mjs";
import { freePort } from "../../window/harness/webdriver.mjs";
import { EVERYTHING } from "../../window/steps.mjs";
import { using } from "../contender.mjs";
import { EchoClient, HttpEchoClient } from "../echo-client.mjs";
import { alone, compared, inTurns, less, median, timed } from "../figures.mjs";
import { peakMib } from "../processes.mjs";
import { Wicket } from "../wicket.mjs";

const SERVER = [process.execPath, EVERYTHING, "stdio"];
/** Node needs about this many calls to compile its hot code, in the client and in the server. */
const WARM_UP = 2000;
const ROUNDS = 10;
const CALLS_A_ROUND = 200;
const CROWD = 16;

const FASTMCP = `
import sys
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy
create_proxy(StdioTransport(sys.argv[1], sys.argv[2:])).run(show_banner=False)
`;

/** Starts mcp-proxy, and returns how to make a client of it. @param {Wicket} owner It ends with this one's desktop. */
async function startProxy(owner) {
  const port = await freePort();
  const config = join(owner.desktop.root, "proxy.toml");
  writeFileSync(
    config,
    `proxy = { name = "bench", separator = "__", listen = { host = "127.0.0.1", port = ${port} } }
     backends = [{ name = "all", transport = "stdio", command = "${SERVER[0]}", args = ${JSON.stringify(SERVER.slice(1))} }]`,
  );
  const { pid } = owner.spawn(process.env.MCP_PROXY ?? "", ["--config", config]);
  await until("mcp-proxy to listen", () => fetch(`http://127.0.0.1:${port}`).catch(() => false));
  return () => Object.assign(new HttpEchoClient(port, "all__echo"), { pid });
}

/** Allows the echo, and returns how to make a client. @param {Wicket} wicket @param {...string} flags */
async function prepare(wicket, ...flags) {
  // mcp-proxy's clients share one server, so Wicket's do too.
  await wicket.cli("add", "all", "--instances", "shared", "--", ...SERVER);
  await wicket.cli("rule", "allow", "all/echo", "--app", "bench");
  wicket.acceptApp("bench");
  const env = { ...wicket.desktop.env, ...wicket.env };
  return () => new EchoClient(env, [...wicket.gateway("bench"), ...flags], "all__echo");
}

/**
 * Lets groups of clients echo in turns. For each group, it returns the rounds' times and its first process's memory.
 * One client's time is its median echo, and a crowd's is the round's time divided by its echoes.
 * @param {number} size @param {(() => EchoClient | HttpEchoClient)[]} makers
 */
async function race(size, makers) {
  const groups = makers.map((make) => Array.from({ length: size }, make));
  const round = async (group) =>
    size === 1
      ? median(await group[0].echo(CALLS_A_ROUND))
      : (await timed(() => Promise.all(group.map((client) => client.echo(CALLS_A_ROUND))))) / size / CALLS_A_ROUND;
  try {
    for (const client of groups.flat()) await client.open().then(() => client.echo(WARM_UP));
    const times = await inTurns(
      ROUNDS,
      groups.map((group) => () => round(group)),
    );
    return groups.map((group, index) => ({ ms: times[index], mib: peakMib(group[0].pid) }));
  } finally {
    for (const client of groups.flat()) client.close();
  }
}

/** @param {Wicket} headless @param {Wicket} attached */
async function raceAll(headless, attached) {
  const gateways = [await startProxy(headless), await prepare(headless, "--headless"), await prepare(attached)];
  attached.launch("--tray");
  await until("the gateway to listen", () => existsSync(join(attached.home, "gateway/socket")));
  const { env } = headless.desktop;
  const single = await race(1, [
    ...gateways,
    () => new EchoClient(env, SERVER, "echo"),
    () => new EchoClient(env, [process.env.FASTMCP_PYTHON ?? "", "-c", FASTMCP, ...SERVER], "echo"),
  ]);
  const crowds = await race(CROWD, gateways);
  for (const wicket of [headless, attached]) {
    const { calls } = wicket.sql("SELECT count(*) AS calls FROM calls WHERE app = 'bench' AND verdict = 'allowed'");
    assert.equal(calls, (1 + CROWD) * (WARM_UP + ROUNDS * CALLS_A_ROUND), "Not every call was recorded.");
  }
  return { single, crowds };
}

export async function* measure() {
  const { single, crowds } = await using(Wicket, { servers: 0 }, (headless) =>
    using(Wicket, { servers: 0 }, (attached) => raceAll(headless, attached)),
  );
  const [proxy, headless, attached, direct, fastmcp] = single;
  const added = (/** @type {{ ms: number[] }} */ { ms }) => less(ms, direct.ms);
  yield compared("An echo through the headless gateway", "ms", headless.ms, ["mcp-proxy", proxy.ms], 1);
  yield compared("What it adds to a direct echo", "ms", added(headless), ["mcp-proxy", added(proxy)], 0.5);
  yield compared("An echo with the app running", "ms", attached.ms, ["mcp-proxy", proxy.ms], 1);
  yield compared(`The same with ${CROWD} clients at once`, "ms", crowds[2].ms, ["mcp-proxy", crowds[0].ms], 1);
  yield compared(`${CROWD} headless gateways, each with a server`, "ms", crowds[1].ms, ["mcp-proxy", crowds[0].ms]);
  yield compared("The headless echo, beside FastMCP", "ms", headless.ms, ["FastMCP", fastmcp.ms], 0.2);
  yield compared("The same with the app running", "ms", attached.ms, ["FastMCP", fastmcp.ms], 0.2);
  yield alone("Peak memory of the attached gateway", "MiB", attached.mib, 15);
  yield compared("Peak memory of the headless gateway", "MiB", headless.mib, ["FastMCP", fastmcp.mib]);
}
