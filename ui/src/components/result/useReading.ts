// Asks the core whether a call's result reads as tables, a difference or Markdown.

import { useState } from "react";
import type { ResultReading } from "../../api";
import { type ReplyState, useReply } from "../../state/useReply";

/** A longer result is shown as text at once, and is read only if the person asks for its table. */
const MAX_READ_UNASKED = 2_000_000;
/** What stands near the start of any list of records, also when it is escaped inside a text block. */
const RECORDS = /\[(\s|\\[nrt])*\{(\s|\\[nrt])*\\?["']/;

export type ReadingState = ReplyState<ResultReading | null> & {
  /** Whether the result should wait, because its first tab is not yet known. */
  isAwaited: boolean;
  /** Reads a long result that may hold records. It is absent for any other result. */
  request?: () => void;
};

export function useReading(call: number, result: string | null | undefined): ReadingState {
  const [isRequested, setRequested] = useState(false);
  const isShort = typeof result === "string" && result.length <= MAX_READ_UNASKED;
  const state = useReply("read_result", isShort || isRequested ? { id: call } : null);
  // The result's own list of blocks is no list of records.
  const start = isShort ? "" : (result ?? "").slice(0, 2000).replace(/"content":\s*\[/, "");
  return {
    ...state,
    isAwaited: isShort && state.reply === undefined && !state.error,
    request: RECORDS.test(start) ? () => setRequested(true) : undefined,
  };
}
