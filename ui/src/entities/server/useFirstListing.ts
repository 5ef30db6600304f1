// Starts a server that has never been listed, when the window first needs to know what it offers.

import { useEffect } from "react";
import type { ServerView } from "../../api";
import { useConnection } from "../../state/core";
import { send } from "../../state/toasts";
import { windowInstance } from "./instances";

/** A server whose window's instance has been started once is left alone, so that a stop holds. */
function isUntried(server: ServerView): boolean {
  return server.state.kind === "asleep" && !windowInstance(server);
}

/** Lists every server that has never been listed in full, for a search across all of them. */
export function useFirstListings(): void {
  useEffect(() => {
    for (const server of useConnection.getState().core?.servers ?? []) {
      const { facts, resourceCount } = server;
      const isUnlisted = !facts || (resourceCount === null && (facts.features.resources || facts.features.prompts));
      if (isUnlisted && isUntried(server)) send("list_once", { server: server.name });
    }
  }, []);
}

export function useFirstListing(server: ServerView, isUnlisted: boolean): void {
  const { name } = server;
  const isDue = isUnlisted && isUntried(server);
  useEffect(() => {
    if (isDue) send("list_once", { server: name });
  }, [isDue, name]);
}
