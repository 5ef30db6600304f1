// What was typed that may hold a secret: it survives a change of page, and is never written anywhere.

import { create } from "zustand";

const useValues = create<{ values: ReadonlyMap<string, unknown> }>(() => ({ values: new Map() }));

/** Setting `undefined` forgets the value. */
export function useUnsaved<Value>(key: string): [Value | undefined, (value: Value | undefined) => void] {
  return [
    useValues(({ values }) => values.get(key) as Value | undefined),
    (value) => useValues.setState(({ values }) => ({ values: new Map(values).set(key, value) })),
  ];
}
