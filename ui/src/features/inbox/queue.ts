// Which of the waiting questions has the dialog.

import { create } from "zustand";
import type { Question } from "../../api";

export type Queue = {
  /** The question that the person went to. Otherwise the oldest comes first. */
  picked?: number;
  /** Questions put off for later. They stay under "Waiting for you". */
  putOff: number[];
};

export const useQueue = create<Queue>(() => ({ putOff: [] }));

export function shownQuestion(questions: Question[], { picked, putOff }: Queue): Question | undefined {
  return questions.find(({ id }) => id === picked) ?? questions.find(({ id }) => !putOff.includes(id));
}

export function review(id: number): void {
  useQueue.setState({ picked: id, putOff: [] });
}

export function putOff(questions: Question[]): void {
  useQueue.setState({ picked: undefined, putOff: questions.map(({ id }) => id) });
}
