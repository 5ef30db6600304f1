// The CPU time of one frame of a streamed answer, in a chat of 2,000 messages and in an empty one.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { idle, messages, say } from "../../window/chatting.mjs";
import { Provider } from "../../window/provider.mjs";
import { settle, using } from "../contender.mjs";
import { compared, inTurns } from "../figures.mjs";
import { watchCpu } from "../processes.mjs";
import { Wicket } from "../wicket.mjs";

const ROUNDS = 3;
const DELTAS = 80;
/** Long enough for each delta to get a frame of its own. */
const GAP_MS = 80;
const ANSWER =
  "Here is **one** way:\n\n- Read the `config` first.\n- Then run it again.\n\nThat should be all there is to it.";

/** @param {number} number */
const delta = (number) => `These are the words of piece ${number}.${number % 8 === 0 ? "\n\n" : " "}`;

/** Runs in the page. @param {Element} transcript */
function countFrames(transcript) {
  globalThis.frameCount = 0;
  let pending = 0;
  new MutationObserver(() => {
    cancelAnimationFrame(pending);
    pending = requestAnimationFrame(() => globalThis.frameCount++);
  }).observe(transcript, { subtree: true, childList: true, characterData: true });
}

/** @param {Wicket} wicket @param {Provider} provider @param {number} count */
async function addMessages(wicket, provider, count) {
  provider.script.push([ANSWER]);
  await wicket.cli("chat", "How do I get this to work?");
  wicket.multiply("messages", count);
  await wicket.start();
  await wicket.press("Control+k");
  await wicket.page.byRole("dialog").byCss("input").type("get this to work");
  await wicket.page.byRole("option", "How do I get this to work?").click();
}

/** @param {number} earlier How many messages the chat has. */
function frameCost(earlier) {
  return using(Wicket, {}, async (wicket) => {
    const provider = await new Provider().listen();
    await provider.addTo(wicket);
    await (earlier > 0 ? addMessages(wicket, provider, earlier) : wicket.start());
    const [begun, ended] = [Promise.withResolvers(), Promise.withResolvers()];
    const last = Promise.withResolvers();
    provider.script.push(async function* () {
      yield "Here it comes.\n\n";
      await begun.promise;
      for (let number = 1; number <= DELTAS; number++) {
        yield delta(number);
        await sleep(GAP_MS);
      }
      last.resolve();
      await ended.promise;
    });
    await say(wicket, "Go on");
    await messages(wicket).byText("Here it comes.").waitFor();
    assert.equal(provider.heard.length, earlier + 1);
    await messages(wicket).evaluate(countFrames);
    await settle();

    const cpuMs = watchCpu(wicket.processes());
    begun.resolve();
    await last.promise;
    const cost = cpuMs() / (await wicket.evaluate(() => globalThis.frameCount));
    ended.resolve();
    await idle(wicket);
    await messages(wicket)
      .byText(new RegExp(`piece ${DELTAS}\\.`))
      .waitFor();
    await wicket.screenshot(`bench-stream-${earlier}`);
    return cost;
  });
}

export async function* measure() {
  const [long, empty] = await inTurns(ROUNDS, [() => frameCost(2000), () => frameCost(0)]);
  yield compared("CPU for a streamed frame in a chat of 2,000 messages", "ms", long, ["Empty chat", empty], 1.5);
}
