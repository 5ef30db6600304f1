// Tests when question dialogs open and how they are answered.

import { act, fireEvent, render, screen } from "@testing-library/react";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { type Question, rpc } from "../../api";
import { GUARD_MS } from "../../lib/inputGuard";
import { useConnection } from "../../state/core";
import { anApproval, aReview, aSnapshot } from "../../state/fixtures.testing";
import { useQueue } from "../../state/questionQueue";
import { fromSnapshot } from "../../state/reducer";
import { QuestionQueue } from "./QuestionQueue";

vi.mock("../../api", async (original) => ({ ...(await original<object>()), rpc: vi.fn(async () => []) }));

const button = (name: string) => screen.getByRole("button", { name });
const press = (name: string) => act(async () => fireEvent.click(button(name)));
const pass = (milliseconds: number) => act(() => vi.advanceTimersByTime(milliseconds));
const waiting = (...questions: Question[]) =>
  act(() => useConnection.setState({ core: fromSnapshot(aSnapshot({ questions })) }));
const answers = () => vi.mocked(rpc).mock.calls.map(([, args]) => args);

beforeEach(() => {
  vi.useFakeTimers();
  vi.mocked(rpc).mockClear();
  useQueue.setState(useQueue.getInitialState(), true);
  waiting();
  render(
    <>
      <input aria-label="Note" />
      <QuestionQueue reviewShortcut="Ctrl+1" />
    </>,
  );
});
afterEach(() => vi.useRealTimers());

const review = aReview();
test.each([
  ["Allow", "Deny", anApproval(1).ask, { kind: "allow", scope: "once" }],
  ["Start", "Not now", { kind: "consent", review, changed: false }, { kind: "start", allowReadOnly: false }],
  [
    "Open",
    "Decline",
    { kind: "link", tool: null, message: "m", url: "u", host: "h", punycode: false },
    { kind: "proceed" },
  ],
  ["Sign in", "Not now", { kind: "sign_in", tool: null, scopes: ["write"] }, { kind: "proceed" }],
  ["Continue", "Cancel", { kind: "link_opened", tool: null, url: "u", host: "h" }, { kind: "proceed" }],
  ["Send", "Cancel", { kind: "form", tool: null, message: "m", schema: "{}" }, { kind: "submit", content: "{}" }],
])("%s ignores input at first, and the focus starts on %s", async (granting, safe, ask, answer) => {
  waiting({ id: 1, server: "files", ask } as Question);
  pass(GUARD_MS - 1);
  expect(document.activeElement).toBe(button(safe));
  await press(granting);
  expect(answers()).toEqual([]);
  pass(1);
  await press(granting);
  expect(answers()).toEqual([{ id: 1, answer }]);
});

test("the next question starts with its own guard and the narrowest scope", async () => {
  waiting(anApproval(1), anApproval(2));
  expect(screen.getByRole("dialog", { name: /^Run tool_1 on files/ }).textContent).toContain("1 of 2 waiting");
  pass(GUARD_MS);
  fireEvent.click(screen.getByRole("radio", { name: /from now on/ }));

  waiting(anApproval(2));
  await press("Allow");
  expect(answers()).toEqual([]);
  pass(GUARD_MS);
  await press("Allow");
  expect(answers()).toEqual([{ id: 2, answer: { kind: "allow", scope: "once" } }]);
});

test("Escape denies", async () => {
  waiting(anApproval(1));
  await act(async () => fireEvent.keyDown(button("Deny"), { key: "Escape" }));
  expect(answers()).toEqual([{ id: 1, answer: { kind: "decline" } }]);
});

test.each(["Enter", "Escape"])("%s denies with the words typed for the model", async (key) => {
  waiting(anApproval(1, { origin: "chat", asker: "Budget", exposed: ["mail"] }));
  expect(screen.getByRole("dialog").textContent).toMatch(/Asked by the chat “Budget”.*Data from mail could leave/);
  await press("Tell the model why…");
  fireEvent.change(screen.getByRole("textbox"), { target: { value: "Use the draft" } });
  await act(async () => fireEvent.keyDown(screen.getByRole("textbox"), { key }));
  expect(answers()).toEqual([{ id: 1, answer: { kind: "deny", reason: "Use the draft" } }]);
});

test("edited arguments are allowed once, whatever scope was chosen before", async () => {
  const schema = '{"type":"object","properties":{"id":{"type":"integer"},"note":{"type":"string"}}}';
  waiting(anApproval(9, { schema, arguments: '{"id":9007199254740993,"note":"a"}' }));
  pass(GUARD_MS);
  fireEvent.click(screen.getByRole("radio", { name: /from now on/ }));
  await press("Edit");
  fireEvent.change(screen.getByRole("textbox", { name: "note" }), { target: { value: "b" } });
  expect(screen.queryByRole("radio", { name: /from now on/ })).toBeNull();
  await press("Allow");
  expect(answers()).toEqual([
    { id: 9, answer: { kind: "allow_edited", arguments: '{"id":9007199254740993,"note":"b"}' } },
  ]);
});

test("Later answers nothing, and a new question still opens", async () => {
  waiting(anApproval(1));
  await press("Later");
  expect([screen.queryByRole("dialog"), answers()]).toEqual([null, []]);
  waiting(anApproval(1), anApproval(2));
  expect(screen.getByRole("dialog", { name: /^Run tool_2 on files/ }).textContent).toContain("2 of 2 waiting");
});

test("a withdrawn question closes itself", () => {
  waiting(anApproval(1));
  expect(screen.queryByRole("dialog")).not.toBeNull();
  waiting();
  expect(screen.queryByRole("dialog")).toBeNull();
});

function typeInNote(key: string): void {
  const note = screen.getByRole("textbox", { name: "Note" });
  act(() => note.focus());
  fireEvent.keyDown(note, { key });
  if (key.length === 1) fireEvent.input(note);
}
const chip = () => screen.queryByRole("region", { name: "A question is waiting" });

test.each<Question["ask"]>([
  anApproval(1).ask,
  { kind: "consent", review, changed: false },
  { kind: "form", tool: null, message: "m", schema: "{}" },
  { kind: "link", tool: null, message: "m", url: "u", host: "h", punycode: false },
  { kind: "link_opened", tool: null, url: "u", host: "h" },
  { kind: "sampling", tool: null, params: "{}", draft: null, limit: 1 },
  { kind: "sign_in", tool: null, scopes: [] },
  { kind: "signing_in", url: "u", host: "h", opened: true },
  { kind: "new_app", app: "agent" },
  { kind: "command", line: "wicket rule allow files", effects: [] },
  { kind: "view", wish: { kind: "message", text: "t" } },
])("a question of the kind $kind waits as a chip, however long the person pauses in their text", (ask) => {
  typeInNote("a");
  pass(60_000);
  waiting({ id: 1, server: "files", ask });
  pass(60_000);
  expect(screen.queryByRole("dialog")).toBeNull();
  expect(chip()).not.toBeNull();
  waiting();
  expect(chip()).toBeNull();
});

test("Enter opens the question that it may have caused, but not an app's", () => {
  typeInNote("a");
  typeInNote("Enter");
  const fromApp = anApproval(1, { origin: "app", asker: "claude-code" });
  waiting(fromApp);
  expect(chip()?.textContent).toMatch(/Claude Code asks: Run tool_1/);
  waiting(fromApp, anApproval(2));
  expect(screen.getByRole("dialog", { name: /^Run tool_2/ })).not.toBeNull();
});

test("an app's next question opens after a click on Allow has given the focus back to a field", () => {
  const fromApp = (id: number) => anApproval(id, { origin: "app", asker: "claude-code" });
  typeInNote("Enter");
  pass(5000);
  waiting(fromApp(1));
  fireEvent.pointerDown(button("Allow"));
  waiting();
  act(() => screen.getByRole("textbox", { name: "Note" }).focus());
  waiting(fromApp(2));
  expect(screen.getByRole("dialog", { name: /^Run tool_2/ })).not.toBeNull();
});

test("the next question waits when the one that the person is typing in is withdrawn", async () => {
  waiting(anApproval(1, { origin: "chat" }), anApproval(2));
  await press("Tell the model why…");
  fireEvent.input(screen.getByRole("textbox"));
  waiting(anApproval(2));
  expect([screen.queryByRole("dialog"), chip()?.textContent]).toEqual([null, expect.stringMatching(/tool_2/)]);
});

test.each([" ", "Enter"])("the key '%s' denies nothing in a dialog's first half second", async (key) => {
  const hit = () =>
    act(async () => {
      fireEvent.keyDown(button("Deny"), { key });
      fireEvent.keyUp(button("Deny"), { key });
    });
  waiting(anApproval(1));
  await hit();
  expect(answers()).toEqual([]);
  pass(GUARD_MS);
  await hit();
  expect(answers()).toEqual([{ id: 1, answer: { kind: "decline" } }]);
});

test("a missed call's preview names the file that stands in for its arguments", () => {
  const action = [
    { kind: "text", value: "create " },
    { kind: "name", value: "~/plan.md" },
  ];
  const body = { kind: "code", heading: "Text to write", language: null, text: "Plan" };
  const preview = { action, notes: [], body, otherArguments: null, isOutsideProject: true };
  const ask = { kind: "missed", call: 1, tool: "write", risk: "destructive", app: "agent", arguments: "{}", preview };
  waiting({ id: 1, server: "files", ask } as Question);
  expect(screen.getByRole("dialog").textContent).toMatch(/Outside the project.*It wanted to create ~\/plan\.md\./);
});
