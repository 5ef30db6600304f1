// Loads the activity that matches a filter a page at a time, and keeps it current.

import { useCallback, useEffect, useMemo, useState } from "react";
import { type ActivityFilter, type ApiError, type Call, rpc } from "../../api";
import { useCore } from "../../state/core";
import { showError } from "../../state/toasts";
import { useReply } from "../../state/useReply";
import { type History, PAGE_SIZE, withNewest, withOlder } from "./history";

export type HistoryState = {
  /** The previous filter's calls stay until the new filter's calls arrive. */
  calls?: Call[];
  error?: ApiError;
  retry: () => void;
  readOlder: () => void;
};

export function useHistory(filter: ActivityFilter): HistoryState {
  const changedAt = useCore((core) => core.activityChangedAt);
  const live = useCore((core) => core.calls);
  // A new filter or a deletion invalidates the pages that are already loaded.
  const scope = JSON.stringify([filter, useCore((core) => core.activityDeletedAt)]);
  const { reply: newest, error, retry } = useReply("activity", { before: null, limit: PAGE_SIZE, filter }, changedAt);
  const [read, setRead] = useState<{ scope: string; history: History }>();

  useEffect(() => {
    if (newest)
      setRead((read) => ({ scope, history: withNewest(read?.scope === scope ? read.history : undefined, newest) }));
  }, [newest, scope]);

  const before = read?.scope !== scope || read.history.complete ? undefined : read.history.calls.at(-1)?.id;
  const readOlder = useCallback(() => {
    if (before === undefined) return;
    rpc("activity", { before, limit: PAGE_SIZE, filter }).then(
      (page) =>
        setRead((read) => (read?.scope === scope ? { scope, history: withOlder(read.history, before, page) } : read)),
      showError,
    );
  }, [before, filter, scope]);

  const calls = useMemo(() => {
    const liveById = new Map(live.map((call) => [call.id, call]));
    return read?.history.calls.map((call) => liveById.get(call.id) ?? call);
  }, [read, live]);
  return { calls, error, retry, readOlder };
}
