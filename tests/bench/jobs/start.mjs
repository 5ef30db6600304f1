// From the command to a window that lists 20 servers: beside the Inspector, and with a long history.

import { Provider } from "../../window/provider.mjs";
import { settle, using } from "../contender.mjs";
import { compared, inTurns } from "../figures.mjs";
import { Inspector } from "../inspector.mjs";
import { rehearseStart } from "../screen.mjs";
import { Wicket } from "../wicket.mjs";

const SETUP = { servers: 20 };
const ROUNDS = 7;

/** @param {Wicket} wicket @param {Provider} provider */
async function addHistory(wicket, provider) {
  await wicket.echo("hi");
  wicket.multiply("calls", 100_000);
  provider.script.push(["Hello."]);
  await wicket.cli("chat", "Hi");
  wicket.multiply("chats", 1000);
  wicket.multiply("messages", 20_000);
  wicket.sql("UPDATE messages SET chat = (id - 1) / 20 + 1");
}

/** @param {(Wicket | Inspector)[]} contenders */
async function timeStarts(contenders) {
  const starts = [];
  for (const contender of contenders) {
    const { start } = await rehearseStart(contender, SETUP.servers);
    starts.push(async () => {
      const ms = await start();
      await settle();
      await contender.quit();
      return ms;
    });
  }
  return inTurns(ROUNDS, starts);
}

export async function* measure() {
  const [fresh, old, peer] = await using(Wicket, SETUP, (fresh) =>
    using(Wicket, SETUP, async (old) => {
      const provider = await new Provider().listen();
      for (const wicket of [fresh, old]) await provider.addTo(wicket);
      await addHistory(old, provider);
      return using(Inspector, SETUP, (inspector) => timeStarts([fresh, old, inspector]));
    }),
  );
  yield compared("Start to a usable window, 20 servers", "ms", fresh, ["Inspector", peer], 0.3);
  yield compared("The same with 100,000 calls and 1,000 chats on record", "ms", old, ["None", fresh], 1.1);
}
