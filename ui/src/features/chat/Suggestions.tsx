// Lists the resources or prompts that match an `@` or `/` word, above the message box.

import { type ReactElement, useState } from "react";
import type { ItemHit, ItemKind } from "../../api";
import { ErrorNotice } from "../../components/Notice";
import { type Rows, VirtualListBox } from "../../components/VirtualListBox";
import { VisibleText } from "../../components/VisibleText";
import { useFirstListings } from "../../entities/server/useFirstListing";
import { formatBytes } from "../../lib/format";
import { useCore } from "../../state/core";
import { type ReplyState, useReply } from "../../state/useReply";
import type { Mention } from "./mention";

const KINDS: Record<Mention["sign"], ItemKind[]> = { "@": ["resource", "template"], "/": ["prompt"] };
const LIMIT = 50;

type Suggested = { rows: Rows<ItemHit>; search: ReplyState<ItemHit[]> };

export function useSuggested(mention: Mention | undefined, onOpen: (hit: ItemHit) => void): Suggested {
  const servers = useCore((core) => core.servers);
  const kinds = mention ? KINDS[mention.sign] : [];
  const search = useReply(
    "search_items",
    mention ? { query: mention.query, kinds, server: null, limit: LIMIT } : null,
    servers,
  );
  const items = (search.latest ?? []).filter(({ item }) => kinds.includes(item.kind));
  const [choice, setChoice] = useState({ query: mention?.query, index: 0 });
  const chosen = Math.min(choice.query === mention?.query ? choice.index : 0, items.length - 1);
  const onChoose = (_: ItemHit, index: number): void => setChoice({ query: mention?.query, index });
  return { search, rows: { id: "chat-suggestions", items, chosen, onChoose, onOpen } };
}

function detailOf({ item }: ItemHit): string {
  if (item.kind === "resource") return item.size === null ? item.uri : `${formatBytes(item.size)} · ${item.uri}`;
  return item.kind === "template" ? item.uriTemplate : item.description;
}

export function Suggestions({ sign, rows, search }: Suggested & { sign: Mention["sign"] }): ReactElement {
  const what = sign === "@" ? "resource" : "prompt";
  useFirstListings();
  return (
    // The message box keeps the focus, so that the caret stays in place.
    // biome-ignore lint/a11y/noStaticElementInteractions: it only keeps a click from moving the focus
    <div className="suggestions" onMouseDown={(event) => event.preventDefault()}>
      <ErrorNotice error={search.error} onRetry={search.retry} />
      {rows.items.length > 0 ? (
        <VirtualListBox rows={rows} label={sign === "@" ? "Resources to attach" : "Prompts to run"} rowHeight={44}>
          {(hit) => (
            <>
              <div className="row">
                <VisibleText className="truncate" text={hit.item.name} />
                <VisibleText className="push row-end field-description" text={hit.server} />
              </div>
              <VisibleText className="row-detail truncate" text={detailOf(hit)} />
            </>
          )}
        </VirtualListBox>
      ) : (
        !search.error && (
          <p role="status" className="dim suggestions-none">
            {search.reply ? `No server has such a ${what}.` : "Searching…"}
          </p>
        )
      )}
    </div>
  );
}
