// The chat's share of what Ctrl+K finds.

import type { ChatHit } from "../../api";
import { useReply } from "../../state/requests";

const LIMIT = 5;

/** `chat` is null for the action that starts one. */
export type ChatFind = ChatHit | { chat: null };

export function useChatFinds(query: string): { hits: ChatFind[]; settled: boolean } {
  const { latest = [], reply, error } = useReply("list_chats", query ? { query, offset: 0, limit: LIMIT } : null);
  const starts = query !== "" && " new chat".includes(` ${query.toLowerCase()}`);
  return { hits: [...(starts ? [{ chat: null }] : []), ...latest], settled: !query || Boolean(reply ?? error) };
}
