// Decides which waiting question is shown as a dialog, and which are held in the chip.

import { flushSync } from "react-dom";
import { create } from "zustand";
import type { Question, QuestionKind } from "../api";
import { GUARD_MS } from "../lib/inputGuard";
import { useConnection } from "./core";
import { isField, isTyping, watchTyping } from "./typing";

type Queue = {
  shown?: number;
  /** The question for which the window was opened. It goes before older ones. */
  first?: number;
  /** The questions that the user postponed. They stay listed under "Waiting for you". */
  postponed: number[];
  /** The questions that arrived while the user was typing. They stay in the chip until the user opens one. */
  held: number[];
};

export const useQueue = create<Queue>(() => ({ postponed: [], held: [] }));

/** This is set from when a dialog opens by itself until the user's input shows that they have seen it. */
let unnoticed: { since: number; interrupted: Element | null } | undefined;

const waiting = (): Question[] => useConnection.getState().core?.questions ?? [];
const ids = (questions: Question[]): number[] => questions.map(({ id }) => id);

/** Whether the question comes from outside the window, so that the user's last input cannot have caused it. */
function comesFromOutside(ask: QuestionKind): boolean {
  return ask.kind === "approval"
    ? ask.origin === "app"
    : ["host", "new_app", "new_project", "missed", "command"].includes(ask.kind);
}

/** If no dialog is open, opens the oldest question that would not interrupt the user. */
function advance(): void {
  const { shown, first, postponed, held } = useQueue.getState();
  const questions = waiting();
  if (questions.some(({ id }) => id === shown)) return;
  const due = questions.filter(({ id }) => !postponed.includes(id) && !held.includes(id));
  if (shown === undefined && due.length === 0) return;
  // If a dialog has just closed, the user's answer caused the next one to open, whatever its origin.
  const early = due.filter(({ ask }) => isTyping(shown !== undefined || !comesFromOutside(ask)));
  const ready = due.filter((question) => !early.includes(question));
  const next = ready.find(({ id }) => id === first) ?? ready[0];
  const interrupted = shown === undefined ? document.activeElement : (unnoticed?.interrupted ?? null);
  unnoticed = next && { since: performance.now(), interrupted };
  useQueue.setState({ shown: next?.id, held: [...held, ...ids(early)] });
}

/** Keeps keys from answering a dialog that opened just as the user began to type. */
function catchStrayKey(event: KeyboardEvent): void {
  if (!unnoticed || event.ctrlKey || event.metaKey || event.altKey) return;
  const { since, interrupted } = unnoticed;
  if (event.key === "Tab" || isField(event.target)) {
    unnoticed = undefined;
  } else if (event.key === " " || event.key === "Enter") {
    if (!event.repeat && performance.now() - since >= GUARD_MS) return;
    event.preventDefault();
    event.stopPropagation();
  } else if (event.key.length === 1 || event.key === "Backspace") {
    unnoticed = undefined;
    const { postponed } = useQueue.getState();
    // The dialog closes synchronously, so that the key still reaches the field that it was meant for.
    flushSync(() =>
      useQueue.setState({ shown: undefined, held: ids(waiting()).filter((id) => !postponed.includes(id)) }),
    );
    if (interrupted instanceof HTMLElement) interrupted.focus();
  }
}

/** Opens or holds each question as it arrives. Returns a function that stops the queue. */
export function runQueue(): () => void {
  const running = new AbortController();
  watchTyping(running.signal);
  addEventListener("keydown", catchStrayKey, { capture: true, signal: running.signal });
  addEventListener("pointerdown", () => (unnoticed = undefined), { capture: true, signal: running.signal });
  // The subscription runs before React renders, while the focus is still where the user had it.
  running.signal.addEventListener("abort", useConnection.subscribe(advance));
  advance();
  return () => running.abort();
}

export function openQuestion(id: number): void {
  unnoticed = undefined;
  useQueue.setState({ shown: id, postponed: [], held: [] });
}

export function heldQuestions(questions: Question[], { shown, held }: Queue): Question[] {
  return shown === undefined ? questions.filter(({ id }) => held.includes(id)) : [];
}

/** Opens the question that the chip shows. Returns false if there is no chip. */
export function openHeldQuestion(): boolean {
  const [first] = heldQuestions(waiting(), useQueue.getState());
  if (first) openQuestion(first.id);
  return first !== undefined;
}

export function postpone(questions: Question[]): void {
  unnoticed = undefined;
  useQueue.setState({ shown: undefined, postponed: ids(questions), held: [] });
}
