// Reads the files that a call or a session has changed, and undoes them.

import { useEffect, useState } from "react";
import { type ApiError, type ChangesOf, type FileChange, rpc, type UndoReport } from "../../api";
import { useCore } from "../../state/core";
import { useReply } from "../../state/useReply";

export interface Changes {
  of: ChangesOf;
  files?: FileChange[];
  error?: ApiError;
  /** It changes whenever the files may have. */
  revision: string;
  refresh: () => void;
  /** The last undo made here that wrote something. */
  done?: { report: UndoReport; isRedo: boolean };
  /**
   * Undoes the changes at `paths`, or with none all certain ones. It goes over later edits only in the `forced` files,
   * and returns the paths of any other conflicts, in which case nothing was written.
   */
  undo: (paths: string[], forced?: FileChange[]) => Promise<string[]>;
  /** Undoes the last undo made here, and returns its conflicts. */
  revertDone: () => Promise<string[]>;
  /** Brings back these undone changes, whenever and wherever they were undone. It stops at conflicts and returns them. */
  redo: (files: FileChange[]) => Promise<string[]>;
}

export const canUndo = (file: FileChange): boolean => file.copied && !file.undone;
export const canRedo = (file: FileChange): boolean => file.undoneBy !== null;

export function useChanges(of: ChangesOf): Changes {
  const [reads, setReads] = useState(0);
  const refresh = (): void => setReads((count) => count + 1);
  // The person comes back from their editor, where they may have changed these files.
  useEffect(() => {
    const onFocus = (): void => setReads((count) => count + 1);
    addEventListener("focus", onFocus);
    return () => removeEventListener("focus", onFocus);
  }, []);
  const revision = `${useCore((core) => core.activityChangedAt)}:${reads}`;
  const { reply, error } = useReply("changed_files", { of }, revision);
  const [done, setDone] = useState<Changes["done"]>();

  async function revert(target: ChangesOf, paths: string[], forced: FileChange[], isRedo: boolean): Promise<string[]> {
    const send = (force: boolean): Promise<UndoReport> => rpc("undo_changes", { of: target, paths, all: false, force });
    // A repository's or a database's conflict is in a file whose path starts with its own.
    const isForced = (conflict: string): boolean =>
      forced.some(({ path, kind }) => (kind === "file" ? conflict === path : conflict.startsWith(path)));
    try {
      let report = await send(false);
      if (report.conflicts.length > 0 && report.conflicts.every(isForced)) report = await send(true);
      if (report.id !== null) setDone({ report, isRedo });
      return report.id === null ? report.conflicts : [];
    } finally {
      refresh();
    }
  }

  async function redo(files: FileChange[]): Promise<string[]> {
    const undos = [...new Set(files.flatMap(({ undoneBy }) => undoneBy ?? []))].sort((one, other) => other - one);
    for (const call of undos) {
      const paths = files.filter(({ undoneBy }) => undoneBy === call).map(({ path }) => path);
      const conflicts = await revert({ call }, paths, [], true);
      // A report of the last step alone would offer to take back only a part.
      if (undos.length > 1) setDone(undefined);
      if (conflicts.length > 0) return conflicts;
    }
    return [];
  }

  return {
    of,
    files: reply,
    error,
    revision,
    refresh,
    done,
    undo: (paths, forced = []) => revert(of, paths, forced, false),
    revertDone: async () => (done?.report.id ? revert({ call: done.report.id }, [], [], !done.isRedo) : []),
    redo,
  };
}
