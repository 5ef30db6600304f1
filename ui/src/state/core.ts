// The store that views read the core's state from.

import { create } from "zustand";
import { type ApiError, asApiError, subscribe } from "../api";
import { follow } from "./follow";
import type { Core } from "./reducer";

export const useConnection = create<{ core?: Core; failure?: ApiError }>(() => ({}));

export function connect(): void {
  follow(
    subscribe,
    (core) => useConnection.setState({ core, failure: undefined }),
    (cause) => useConnection.setState({ failure: asApiError(cause) }),
  );
}

/** For views inside the shell, which is drawn only once there is a snapshot. */
export function useCore<Part>(select: (core: Core) => Part): Part {
  return useConnection(({ core }) => {
    if (!core) throw new Error("The core's state was read before it arrived.");
    return select(core);
  });
}
