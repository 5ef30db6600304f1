// One call from the command line to a tiny server, beside the Inspector's.

import assert from "node:assert/strict";
import { using } from "../contender.mjs";
import { compared, inTurns, timed } from "../figures.mjs";
import { Inspector } from "../inspector.mjs";
import { Wicket } from "../wicket.mjs";

const ROUNDS = 15;

/** @param {Wicket | Inspector} contender */
const echo = (contender) => () => timed(async () => assert.match(await contender.echo("hi"), /Echo: hi/));

/** @param {Wicket} wicket */
async function addSecret(wicket) {
  await wicket.desktop.run(
    "sh",
    ["-c", 'echo a-secret-of-the-benchmark | "$0" secret set TOKEN', wicket.command],
    wicket.env,
  );
  assert.match(await wicket.cli("secret", "list"), /TOKEN/);
}

export async function* measure() {
  const [plain, sealed, peer] = await using(Wicket, {}, (plain) =>
    using(Wicket, { keyring: true }, async (sealed) => {
      await addSecret(sealed);
      return using(Inspector, {}, (inspector) => inTurns(ROUNDS, [plain, sealed, inspector].map(echo)));
    }),
  );
  yield compared("`wicket call` to a tiny stdio server", "ms", plain, ["`mcp-inspector --cli`", peer], 0.125);
  yield compared("The same with a secret in the keychain", "ms", sealed, ["`mcp-inspector --cli`", peer], 0.125);
}
