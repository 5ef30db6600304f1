// Loads the sessions that match a filter, and keeps them current.

import { useEffect, useReducer, useRef, useState } from "react";
import type { SessionFilter, SessionSummary } from "../../api";
import { useConnection } from "../../state/core";
import { type ReplyState, useReply } from "../../state/useReply";

/** An app can make thousands of calls a second, and the list follows them at this pace. */
const REFRESH_MS = 300;
/** A process that is killed announces nothing, so the list is read again this often while a session is at work. */
const POLL_MS = 5000;

/** Returns a number that rises soon after the activity changes, however fast it does. */
function useActivityRevision(): number {
  const [revision, advance] = useReducer((count: number) => count + 1, 0);
  const timer = useRef<number>(undefined);
  useEffect(() => {
    const stop = useConnection.subscribe(({ core }, { core: before }) => {
      const isSame =
        core?.activityChangedAt === before?.activityChangedAt &&
        core?.chatsChangedAt === before?.chatsChangedAt &&
        core?.projects === before?.projects;
      if (isSame || timer.current !== undefined) return;
      timer.current = window.setTimeout(() => {
        timer.current = undefined;
        advance();
      }, REFRESH_MS);
    });
    return () => {
      stop();
      clearTimeout(timer.current);
      timer.current = undefined;
    };
  }, []);
  return revision;
}

/** A `null` filter loads nothing. */
export function useSessions(filter: SessionFilter | null, limit: number): ReplyState<SessionSummary[]> {
  const revision = useActivityRevision();
  const [polls, setPolls] = useState(0);
  const state = useReply("list_sessions", filter && { filter, limit }, `${revision} ${polls}`);
  // This process would announce the end of an app that is attached to it, but a waiting call's age must still move on.
  const mayChangeUnseen = state.latest?.some(
    ({ now, link, openCall }) => now && (openCall !== null || link === null || link === "headless"),
  );
  useEffect(() => {
    if (!mayChangeUnseen) return;
    const timer = setInterval(() => setPolls((count) => count + 1), POLL_MS);
    return () => clearInterval(timer);
  }, [mayChangeUnseen]);
  return state;
}
