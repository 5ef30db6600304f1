// One echo to server-everything: direct, through FastMCP's proxy, and through the gateway, headless and attached.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../window/harness/index.mjs";
import { EVERYTHING } from "../../window/steps.mjs";
import { using } from "../contender.mjs";
import { EchoClient } from "../echo-client.mjs";
import { alone, compared, inTurns, median } from "../figures.mjs";
import { peakMib } from "../processes.mjs";
import { Wicket } from "../wicket.mjs";

const SERVER = [process.execPath, EVERYTHING, "stdio"];
const WARM_UP = 50;
const ROUNDS = 10;
const CALLS_A_ROUND = 200;

const PROXY = `
import sys
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy
create_proxy(StdioTransport(sys.argv[1], sys.argv[2:])).run(show_banner=False)
`;

/** @param {Wicket} wicket */
async function allowEcho(wicket) {
  await wicket.cli("add", "all", "--", ...SERVER);
  await wicket.cli("rule", "allow", "all/echo", "--app", "bench");
  wicket.acceptApp("bench");
}

/** @param {Wicket} headless @param {Wicket} attached */
async function race(headless, attached) {
  await allowEcho(headless);
  await allowEcho(attached);
  attached.launch("--tray");
  await until("the gateway to listen", () => existsSync(join(attached.home, "gateway/socket")));
  const gateway = (/** @type {Wicket} */ { desktop, command, env }, /** @type {string[]} */ ...flags) =>
    new EchoClient({ ...desktop.env, ...env }, [command, "gateway", "--app", "bench", ...flags], "all__echo");
  const clients = [
    new EchoClient(headless.desktop.env, SERVER, "echo"),
    new EchoClient(headless.desktop.env, [process.env.FASTMCP_PYTHON ?? "", "-c", PROXY, ...SERVER], "echo"),
    gateway(headless, "--headless"),
    gateway(attached),
  ];
  try {
    for (const client of clients) await client.open().then(() => client.echo(WARM_UP));
    const times = await inTurns(
      ROUNDS,
      clients.map((client) => () => client.echo(CALLS_A_ROUND)),
    );
    for (const wicket of [headless, attached]) {
      const { calls } = wicket.sql("SELECT count(*) AS calls FROM calls WHERE app = 'bench' AND verdict = 'allowed'");
      assert.equal(calls, WARM_UP + ROUNDS * CALLS_A_ROUND, "Not every call was recorded.");
    }
    return clients.map((client, index) => ({ ms: median(times[index].flat()), mib: peakMib(client.pid) }));
  } finally {
    for (const client of clients) client.close();
  }
}

export async function* measure() {
  const [direct, peer, headless, attached] = await using(Wicket, { servers: 0 }, (headless) =>
    using(Wicket, { servers: 0 }, (attached) => race(headless, attached)),
  );
  yield compared("An echo through the gateway, attached", "ms", attached.ms, ["FastMCP", peer.ms], 0.2);
  yield compared("The same, headless", "ms", headless.ms, ["FastMCP", peer.ms], 0.2);
  yield compared("The same, beside no gateway", "ms", headless.ms, ["Direct", direct.ms]);
  yield alone("Peak memory of the attached gateway", "MiB", attached.mib, 15);
  yield compared("Peak memory of the headless gateway", "MiB", headless.mib, ["FastMCP", peer.mib]);
}
