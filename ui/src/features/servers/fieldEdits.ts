// Tracks the user's edits in Setup by field, so that every other field keeps showing what mcp.json holds now.

import type { EntryFields } from "./entryFields";

/** `from` is the field's value when the user first changed it. */
export type FieldEdit = { field: keyof EntryFields; from: unknown; to: unknown };

/** The labels of the fields that mcp.json holds. Only these fields can be changed elsewhere. */
const FIELD_LABELS: Partial<Record<keyof EntryFields, string>> = {
  name: "Name",
  transport: "Kind of server",
  command: "Command",
  args: "Arguments",
  env: "Environment",
  cwd: "Starts in",
  url: "URL",
  headers: "Headers",
  via: "Transport",
  oauth: "OAuth",
  tls: "Certificates",
  roots: "Folders",
  offline: "Network",
  network: "Allowed hosts",
  unconfined: "Confinement",
  timeout: "Call timeout",
  startTimeout: "Start timeout",
  instances: "Instances",
  idleTimeout: "Idle timeout",
  watch: "Restart on edit",
};

const same = (one: unknown, other: unknown): boolean => JSON.stringify(one) === JSON.stringify(other);

export function withEdits(current: EntryFields, edits: FieldEdit[]): EntryFields {
  return { ...current, ...Object.fromEntries(edits.map(({ field, to }) => [field, to])) };
}

/** Returns the edits that turn `current` into `next`. A field that was already edited keeps its `from` value. */
export function recordEdits(edits: FieldEdit[], current: EntryFields, next: EntryFields): FieldEdit[] {
  return (Object.keys(next) as (keyof EntryFields)[])
    .filter((field) => !same(current[field], next[field]))
    .map((field) => ({ field, from: current[field], ...edits.find((edit) => edit.field === field), to: next[field] }));
}

/** Returns the edits that would overwrite a change made elsewhere. */
export function conflicting(edits: FieldEdit[], current: EntryFields): FieldEdit[] {
  return edits.filter(
    ({ field, from, to }) => field in FIELD_LABELS && !same(current[field], from) && !same(current[field], to),
  );
}

/** Names a field that was changed elsewhere, with its new value if that is one text. */
export function describeConflict({ field }: FieldEdit, current: EntryFields): string {
  const theirs = current[field];
  return typeof theirs === "string" ? `${FIELD_LABELS[field]} (now ${theirs || "empty"})` : `${FIELD_LABELS[field]}`;
}

export function keepingMine(edits: FieldEdit[], current: EntryFields): FieldEdit[] {
  return edits.map((edit) => ({ ...edit, from: current[edit.field] }));
}
