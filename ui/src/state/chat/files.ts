// Adds files to a chat's unsent message. The core reads, checks and keeps them.

import { create } from "zustand";
import { type ApiError, type AttachmentView, asApiError, rpc } from "../../api";
import { bytesToBase64 } from "../../lib/bytes";
import { useReply } from "../useReply";

/** The core refuses a file of this size, so more of it need not be read. */
const TOO_LARGE = 10 * 1024 * 1024 + 1;

type Refusal = { chat: number | null; error: ApiError };
type Attaching = { reading: number; revision: number; refusals: Refusal[] };

const useAttaching = create<Attaching>(() => ({ reading: 0, revision: 0, refusals: [] }));

/** Reads the lists of files again, and clears the refusals. */
export function refreshFiles(): void {
  useAttaching.setState(({ revision }) => ({ revision: revision + 1, refusals: [] }));
}

/** Attaches each file in turn. One that is refused does not hold back the others. */
export async function attachFiles(chat: number | null, files: (File | string)[]): Promise<void> {
  useAttaching.setState(({ reading }) => ({ reading: reading + 1, refusals: [] }));
  for (const file of files) {
    const refused = await attachFile(chat, file).then(
      () => [],
      (cause) => [{ chat, error: asApiError(cause) }],
    );
    useAttaching.setState(({ revision, refusals }) => ({
      revision: revision + 1,
      refusals: [...refusals, ...refused],
    }));
  }
  useAttaching.setState(({ reading }) => ({ reading: reading - 1 }));
}

async function attachFile(chat: number | null, file: File | string): Promise<unknown> {
  if (typeof file === "string") return rpc("attach_file", { chat, path: file });
  const base64 = bytesToBase64(new Uint8Array(await file.slice(0, TOO_LARGE).arrayBuffer()));
  return rpc("attach_data", { chat, name: file.name, base64 });
}

export function useDraftFiles(chat: number | null): {
  files: AttachmentView[];
  isReading: boolean;
  errors: ApiError[];
} {
  const { reading, revision, refusals } = useAttaching();
  const { reply, error } = useReply("draft_files", { chat }, revision);
  const errors = refusals.filter((refusal) => refusal.chat === chat).map((refusal) => refusal.error);
  return { files: reply ?? [], isReading: reading > 0, errors: error ? [error] : errors };
}
