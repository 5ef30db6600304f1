// Reads the log of a server's instance incrementally as it grows.

import { useEffect, useMemo, useState } from "react";
import { type ApiError, asApiError, type LogLine, rpc } from "../../api";
import { coalesce } from "../../lib/coalesce";
import { useCore } from "../../state/core";

type Log = { instance?: number; lines?: LogLine[]; error?: ApiError };

const LINES_KEPT = 5000;

/** The calling component must have `server` as its key. */
export function useLog(server: string, instance: number): Log & { retry: () => void } {
  const grewAt = useCore((core) => core.logGrewAt.get(server) ?? core.takenAt);
  const [log, setLog] = useState<Log>({});
  const read = useMemo(() => {
    let lines: LogLine[] = [];
    return coalesce(async () => {
      try {
        lines = lines
          .concat(await rpc("server_log", { server, instance, after: lines.at(-1)?.number ?? 0 }))
          .slice(-LINES_KEPT);
        setLog({ instance, lines });
      } catch (cause) {
        setLog({ instance, error: asApiError(cause) });
      }
    });
  }, [server, instance]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: `grewAt` is only a trigger
  useEffect(() => {
    read();
  }, [read, grewAt]);
  return { ...(log.instance === instance && log), retry: read };
}
