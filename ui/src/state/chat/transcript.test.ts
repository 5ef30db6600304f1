// Tests how the transcript merges loaded pages with events.

import { beforeEach, expect, test, vi } from "vitest";
import { type ChatChange, type Message, rpc } from "../../api";
import { turnOf } from "../chatReducer";
import { useConnection } from "../core";
import { aSnapshot } from "../fixtures.testing";
import { type Core, fromSnapshot, reduce } from "../reducer";
import { showTranscript, useTranscript } from "./transcript";

vi.mock("../../api");

const CHAT = 1;
const core = () => useConnection.getState().core as Core;
const texts = () => useTranscript.getState().messages.map(({ blocks }) => blocks.map((it) => "text" in it && it.text));
let reads: ((page: Message[]) => void)[];

function aMessage(id: number, text: string): Message {
  const blocks = [{ kind: "text", text } as const];
  return { id, role: "assistant", blocks, state: "complete", model: null, usage: null, createdAt: 0, passages: [] };
}

function hear(change: ChatChange): void {
  useConnection.setState({ core: reduce(core(), { kind: "chat", change }, core().seq + 1) });
}

async function answerRead(page: Message[]): Promise<void> {
  await vi.waitUntil(() => reads.length > 0);
  reads.shift()?.(page);
  await new Promise((resolve) => setTimeout(resolve));
}

beforeEach(() => {
  reads = [];
  vi.mocked(rpc).mockImplementation(
    (command): Promise<never> =>
      new Promise((resolve: (reply: never) => void) =>
        command === "chat_messages" ? reads.push((page) => resolve(page as never)) : resolve({ id: CHAT } as never),
      ),
  );
  showTranscript(null);
  useConnection.setState({ core: fromSnapshot(aSnapshot()) });
  showTranscript(CHAT);
  hear({ kind: "phase", chat: CHAT, phase: { kind: "answering" } });
});

test("deltas leave a transcript of 2,000 messages untouched until the turn ends", async () => {
  await answerRead(Array.from({ length: 2000 }, (_, id) => aMessage(id, "old")));
  hear({ kind: "message", chat: CHAT, message: aMessage(2000, "a") });
  const before = useTranscript.getState();
  for (const text of "bc") hear({ kind: "delta", chat: CHAT, message: 2000, index: 0, text });
  expect(useTranscript.getState()).toBe(before);
  expect(turnOf(core().chat, CHAT)?.message?.blocks).toEqual([{ kind: "text", text: "abc" }]);
  hear({ kind: "turn_ended", chat: CHAT });
  expect(texts().slice(1999)).toEqual([["old"], ["abc"]]);
});

test("a page that was read before an event does not undo it", async () => {
  hear({ kind: "message", chat: CHAT, message: aMessage(2, "whole") });
  hear({ kind: "turn_ended", chat: CHAT });
  await answerRead([aMessage(1, "first"), aMessage(2, "wh")]);
  expect(texts()).toEqual([["first"], ["whole"]]);
});

test("a page that was read before a removal does not bring the messages back", async () => {
  hear({ kind: "messages_removed", chat: CHAT, ids: [2] });
  await answerRead([aMessage(1, "kept"), aMessage(2, "removed")]);
  expect(texts()).not.toContainEqual(["removed"]);
  await answerRead([aMessage(1, "kept")]);
  expect(texts()).toEqual([["kept"]]);
});
