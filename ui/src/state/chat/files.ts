// Adds files to a chat's unsent message. The core reads, checks and keeps them.

import { create } from "zustand";
import { type ApiError, type AttachmentView, asApiError, copiedFiles, rpc } from "../../api";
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

/** Returns the files or paths in a paste, or `undefined` if it is text. It must be called during the paste event. */
export function pastedFiles(data: DataTransfer): Promise<(File | string)[]> | undefined {
  // An office program offers a picture of the copied text beside the text itself.
  const isRichText = data.types.includes("text/html") && data.getData("text/plain") !== "";
  if (data.files.length > 0) return isRichText ? undefined : Promise.resolve([...data.files]);
  // WebKitGTK hides file URLs and images from the event.
  if (data.types.includes("text/uri-list") && data.getData("text/uri-list") === "") return copiedFiles();
  return data.getData("text/plain") === "" ? copiedImage() : undefined;
}

async function copiedImage(): Promise<File[]> {
  const image = (await navigator.clipboard.read()).find(({ types }) => types.includes("image/png"));
  return image ? [new File([await image.getType("image/png")], "image.png")] : [];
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
