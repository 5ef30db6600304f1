// Describes a resource or a prompt that is attached to an unsent message.

import type { Attachment } from "../../api";
import { base64Bytes, textBytes } from "../../lib/bytes";
import { asList, asObject, asText, type Json, parseJson, writeJson } from "../../lib/json/value";

/** An attachment with its label. `size` is in bytes. */
export type Attached = { attachment: Attachment; name: string; size: number };

/** Converts an attachment's content to the shape of a tool result, which the core can lay out. */
export function asResult(attachment: Attachment): string {
  return writeJson(new Map([["content", blocksOf(attachment)]]));
}

function blocksOf({ kind, result }: Attachment): Json[] {
  const fields = asObject(parseJson(result));
  return asList(fields.get(kind === "prompt" ? "messages" : "contents")).flatMap((part) =>
    kind === "prompt"
      ? (asObject(part).get("content") ?? part)
      : new Map<string, Json>([
          ["type", "resource"],
          ["resource", part],
        ]),
  );
}

export function sizeOf(attachment: Attachment): number {
  return blocksOf(attachment).reduce<number>((size, block) => {
    const holder = asObject(asObject(block).get("resource") ?? block);
    const base64 = asText(holder.get("data") ?? holder.get("blob")) ?? "";
    return size + textBytes(asText(holder.get("text")) ?? "") + Math.floor(base64Bytes(base64));
  }, 0);
}
