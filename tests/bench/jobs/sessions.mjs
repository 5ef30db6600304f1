// A new session's tool list on 20 servers, and how many processes ten sessions start.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../window/harness/index.mjs";
import { serverName, using } from "../contender.mjs";
import { EchoClient } from "../echo-client.mjs";
import { alone, median, timed } from "../figures.mjs";
import { Wicket } from "../wicket.mjs";

const SETUP = { servers: 20, tools: 25 };
const SESSIONS = 10;

/** @param {Wicket} wicket */
async function attachAll(wicket) {
  await wicket.cli("tools");
  await wicket.cli("rule", "allow", "*/echo", "--app", "bench");
  wicket.acceptApp("bench");
  wicket.launch("--tray");
  await until("the gateway to listen", () => existsSync(join(wicket.home, "gateway/socket")));
  /** @type {EchoClient[]} */
  const clients = [];
  async function attach() {
    const env = { ...wicket.desktop.env, ...wicket.env };
    const client = new EchoClient(env, wicket.gateway("bench"), `${serverName(clients.length)}__echo`);
    clients.push(client);
    await client.open();
    assert.equal((await client.tools()).length, SETUP.servers * SETUP.tools);
  }
  try {
    const times = [];
    while (times.length < SESSIONS) times.push(await timed(attach));
    const listing = wicket.runningServers();
    for (const client of clients) assert.notEqual((await client.call()).isError, true);
    return { ms: median(times), listing, calling: wicket.runningServers() };
  } finally {
    for (const client of clients) client.close();
  }
}

/** @param {string} work @param {number} count @param {number} expected */
const exactly = (work, count, expected) => ({
  ...alone(work, "processes", count),
  target: `Exactly ${expected}`,
  isMet: count === expected,
});

export async function* measure() {
  const { ms, listing, calling } = await using(Wicket, SETUP, attachAll);
  yield alone("From a gateway's start to its list of 500 tools on 20 servers", "ms", ms);
  yield exactly("Servers that ten such sessions start", listing, 0);
  yield exactly("The same once each has called one tool", calling, SESSIONS);
}
