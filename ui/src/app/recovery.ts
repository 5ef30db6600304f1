// Recovers after the page crashed, hung or was closed: it restores unsaved drafts, and keeps the views that were running stopped.

import { keepDraft, resume } from "../api";
import { stopViews } from "../entities/view/freeze";
import { coalesce } from "../lib/coalesce";
import { JsonNumber } from "../lib/json/value";
import { useQueue } from "../state/questionQueue";
import { showError, showNotice } from "../state/toasts";
import { useUnsavedValues } from "../state/unsaved";

/** Encodes the maps and exact numbers in a form's values, which `JSON.stringify` cannot represent. */
function pack(_: string, value: unknown): unknown {
  if (value instanceof Map) return { $map: [...value] };
  return value instanceof JsonNumber ? { $number: [value.digits] } : value;
}

function unpack(_: string, value: { $map?: [string, unknown][]; $number?: [string] } | null): unknown {
  if (Array.isArray(value?.$map)) return new Map(value.$map);
  return Array.isArray(value?.$number) ? new JsonNumber(value.$number[0]) : value;
}

/** Copies each changed draft to the desktop process, whose memory outlives the page. */
function mirrorDrafts(): void {
  const changed = new Set<string>();
  const write = coalesce(async () => {
    const { values } = useUnsavedValues.getState();
    const writes = [...changed].map((key) => keepDraft(key, JSON.stringify(values.get(key), pack) ?? null));
    changed.clear();
    await Promise.all(writes).catch(showError);
  });
  useUnsavedValues.subscribe(({ values }, { values: before }) => {
    for (const key of [...values.keys(), ...before.keys()]) if (values.get(key) !== before.get(key)) changed.add(key);
    write();
  });
}

/** Restores the previous page's state. It must finish before the first render. */
export async function recover(): Promise<void> {
  const { drafts, views, wasReloaded, question } = await resume();
  useUnsavedValues.setState({
    values: new Map(Object.entries(drafts).map(([key, json]) => [key, JSON.parse(json, unpack)])),
  });
  mirrorDrafts();
  useQueue.setState({ first: question ?? undefined });
  await stopViews(views);
  if (wasReloaded)
    showNotice("The window stopped working, so Wicket reloaded it. Your drafts and waiting questions are kept.");
}
