// Strings that survive a restart. They are read once, and written as soon as they change.

import { useEffect } from "react";
import { create } from "zustand";
import { rpc } from "../api";
import { coalesce } from "./coalesce";
import { report } from "./toasts";

const useValues = create<{ values: ReadonlyMap<string, string | null> }>(() => ({ values: new Map() }));
const writers = new Map<string, () => void>();

function hold(key: string, value: string | null): void {
  useValues.setState(({ values }) => ({ values: new Map(values).set(key, value) }));
}

export function recalled(key: string): string | null | undefined {
  return useValues.getState().values.get(key);
}

export function remember(key: string, value: string | null): void {
  hold(key, value);
  const write =
    writers.get(key) ??
    coalesce(async () => {
      await rpc("remember", { key, value: recalled(key) ?? null }).catch(report);
    });
  writers.set(key, write);
  write();
}

export async function recall(key: string): Promise<void> {
  if (recalled(key) !== undefined) return;
  const value = await rpc("recall", { key }).catch(report);
  // What was set in the meantime is newer.
  if (recalled(key) === undefined) hold(key, value ?? null);
}

/** `undefined` while it is being read; `null` if there is none. */
export function useRemembered(key: string): string | null | undefined {
  useEffect(() => {
    recall(key);
  }, [key]);
  return useValues(({ values }) => values.get(key));
}
