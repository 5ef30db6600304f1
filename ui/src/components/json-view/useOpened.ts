// Has the core hold a result for as long as a component shows it.

import { useEffect, useReducer, useState } from "react";
import { type ApiError, asApiError, type OpenedResult, type ResultSource, rpc } from "../../api";

type Opening = { opened?: OpenedResult; error?: ApiError; retry: () => void };

/** `source` must keep its identity while it stays the same. The last result stays until the next one is open. */
export function useOpened(source: ResultSource | undefined): Opening {
  const [outcome, setOutcome] = useState<Omit<Opening, "retry">>({});
  const [retries, retry] = useReducer((count: number) => count + 1, 0);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a retry opens it again
  useEffect(() => {
    if (!source) return;
    let isWanted = true;
    const opening = rpc("open_result", { source });
    opening.then(
      (opened) => isWanted && setOutcome({ opened }),
      (cause) => isWanted && setOutcome({ error: asApiError(cause) }),
    );
    return () => {
      isWanted = false;
      // A result that could not be opened has nothing to close.
      opening.then(({ id }) => rpc("close_result", { id })).catch(() => {});
    };
  }, [source, retries]);
  return { ...outcome, retry };
}
