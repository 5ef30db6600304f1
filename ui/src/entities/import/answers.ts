// Holds the user's answers in an import review, and converts them to the choices that the core takes.

import type { ApiError, Candidate, ImportChoice } from "../../api";
import { asksForHosts, type Choices, chosenFolders, DEFAULT_CHOICES } from "../launch/choices";

export type Answer = Partial<Omit<ImportChoice, "key" | "roots" | "askNetwork">> & {
  ticked?: boolean;
  folders?: Choices;
  /** A save sets one of these two: the name that the server got, or the error. */
  savedAs?: string;
  failure?: ApiError;
};

/** The answers by candidate key. They may hold secrets, so they are never stored. */
export type Answers = Record<number, Answer>;

/** Whether a candidate is selected. A duplicate is selected by default only if it brings rules. */
export function isTicked({ novelty, rules }: Candidate, answer: Answer = {}): boolean {
  return answer.savedAs === undefined && (answer.ticked ?? (novelty.kind !== "duplicate" || rules.length > 0));
}

/**
 * Builds the choice for a revision. It leaves out the folders, so that the revised review keeps offering those that the
 * answers imply.
 */
export function choiceOf(key: number, answer: Answer = {}): ImportChoice {
  const { name, values = {}, secrets = null, offers = [], allowReadOnly = false, followProject = false } = answer;
  return {
    key,
    name: name?.trim() ?? null,
    values,
    roots: [],
    askNetwork: false,
    secrets,
    offers,
    allowReadOnly,
    followProject,
  };
}

export function finalChoice({ key, review }: Candidate, answer: Answer = {}): ImportChoice {
  const choices = answer.folders ?? DEFAULT_CHOICES;
  return { ...choiceOf(key, answer), roots: chosenFolders(review, choices), askNetwork: asksForHosts(review, choices) };
}

export const isDuplicate = ({ novelty }: Candidate): boolean => novelty.kind === "duplicate";
export const willStart = (candidate: Candidate): boolean => !isDuplicate(candidate) && !candidate.entry.disabled;

/** Returns the labels of the blank fields that keep the server from starting. */
export function blanksOf(candidate: Candidate): string[] {
  return willStart(candidate) ? candidate.fields.filter((field) => field.unanswered).map(({ label }) => label) : [];
}
