// Merges the palette's hits of every kind into one ranked list.

import { FileText, type LucideIcon, MessageSquare, ScrollText, Server, SquarePen, Wrench } from "lucide-react";
import { type ReactElement, useMemo, useState } from "react";
import type { ApiError, ChatHit, ItemHit, ServerView } from "../../api";
import { Badge } from "../../components/Badge";
import { VisibleText } from "../../components/VisibleText";
import { ItemRow } from "../../entities/catalog/ItemRow";
import { idOf, listed } from "../../entities/catalog/resourceItems";
import { ToolRow } from "../../entities/catalog/ToolRow";
import { ChatRow } from "../../entities/chat/ChatRow";
import { STATES } from "../../entities/server/StateDot";
import { openChat } from "../../state/chat";
import { useCore } from "../../state/core";
import { openItem, openServer, openTool } from "../../state/navigation";
import { useReply } from "../../state/useReply";
import { type Action, findActions, PAGE_ACTIONS, serverActions } from "./actions";

export type Hit = { icon: LucideIcon; row: ReactElement; open: () => void };

const ITEM_HITS = 50;
const CHAT_HITS = 5;
const LEADING_ITEMS = 3;
const PARTLY_NAMED_ACTIONS = 8;

function actionHit({ icon, name, detail, run }: Action): Hit {
  const row = (
    <>
      <strong className="row">
        <VisibleText className="truncate" text={name} />
      </strong>
      <span className="row-detail truncate">{detail}</span>
    </>
  );
  return { icon, row, open: run };
}

function serverHit({ name, state }: ServerView): Hit {
  return actionHit({ icon: Server, name, detail: `Server · ${STATES[state.kind].word}`, run: () => openServer(name) });
}

const NEW_CHAT = actionHit({
  icon: SquarePen,
  name: "New chat",
  detail: "Ask a model, with your tools",
  run: () => openChat(null),
});

function chatHit(hit: ChatHit): Hit {
  return { icon: MessageSquare, row: <ChatRow hit={hit} />, open: () => openChat(hit.chat.id) };
}

const KINDS = { resource: "Resource", template: "Template", prompt: "Prompt" };

function itemHit({ server, item }: ItemHit): Hit {
  if (item.kind === "tool") {
    const row = <ToolRow server={server} tool={item} namesServer />;
    return { icon: Wrench, row, open: () => openTool(server, item.name) };
  }
  const id = item.kind === "prompt" ? { kind: item.kind, key: item.name } : idOf(listed(item));
  const row = (
    <ItemRow name={item.name} server={server} detail={item.description || id.key}>
      <Badge>{KINDS[item.kind]}</Badge>
    </ItemRow>
  );
  return { icon: item.kind === "prompt" ? ScrollText : FileText, row, open: () => openItem(server, id) };
}

function allHits(query: string, servers: ServerView[], found: ItemHit[], chats: ChatHit[]): Hit[] {
  if (!query) return [...servers.map(serverHit), NEW_CHAT, ...PAGE_ACTIONS.map(actionHit)];
  const { named, partly } = findActions([...PAGE_ACTIONS, ...servers.flatMap(serverActions)], query);
  const items = found.map(itemHit);
  return [
    ...servers.filter(({ name }) => name.toLowerCase().includes(query.toLowerCase())).map(serverHit),
    ...(query.length > 2 && " new chat".includes(` ${query.toLowerCase()}`) ? [NEW_CHAT] : []),
    ...named.map(actionHit),
    ...items.slice(0, LEADING_ITEMS),
    ...chats.map(chatHit),
    ...partly.slice(0, PARTLY_NAMED_ACTIONS).map(actionHit),
    ...items.slice(LEADING_ITEMS),
  ];
}

/** `settled` is true once the hits belong to the current query. */
export function useHits(query: string): { hits: Hit[]; settled: boolean; error?: ApiError; retry: () => void } {
  const servers = useCore((core) => core.servers);
  // An empty query finds nothing, but makes the core build its index before the first keystroke.
  const search = { query, kinds: [], server: null, limit: query ? ITEM_HITS : 0 };
  const { reply, latest: items, error, retry } = useReply("search_items", search, servers);
  const { latest: chats } = useReply("list_chats", query ? { query, offset: 0, limit: CHAT_HITS } : null);
  const settled = !query || reply !== undefined || error !== undefined;
  // The list stays as it is until the core has answered, so that a keystroke draws it once and not twice.
  const [answered, setAnswered] = useState(query);
  if (settled && answered !== query) setAnswered(query);
  const hits = useMemo(() => allHits(answered, servers, items ?? [], chats ?? []), [answered, servers, items, chats]);
  return { hits, settled, error, retry };
}
