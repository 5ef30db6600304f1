// Ctrl+K: finds a server, a tool on any server, or a chat.

import { type ReactElement, type ReactNode, useEffect, useState } from "react";
import { Dialog, Modal, ModalOverlay } from "react-aria-components";
import { create } from "zustand";
import type { ServerView, ToolHit } from "../../api";
import { ErrorNotice } from "../../components/Notice";
import { SearchBox } from "../../components/SearchBox";
import { type Rows, VirtualListBox } from "../../components/VirtualListBox";
import { VisibleText, visible } from "../../components/VisibleText";
import { openChat } from "../../state/chat";
import { useCore } from "../../state/core";
import { openServer, openTool } from "../../state/navigation";
import { useReply } from "../../state/requests";
import { ChatRow } from "../chat/ChatList";
import { type ChatFind, useChatFinds } from "../chat/found";
import { STATES } from "../servers/StateDot";
import { ToolRow } from "../tools/ToolList";
import "./palette.css";

type Hit = ServerView | ToolHit | ChatFind;

const TOOL_HITS = 50;
const TOOLS_ABOVE_CHATS = 3;
const ROW_HEIGHT = 46;
const usePalette = create<{ open: boolean }>(() => ({ open: false }));

export function openPalette(): void {
  usePalette.setState({ open: true });
}

function close(): void {
  usePalette.setState({ open: false });
}

export function Palette(): ReactNode {
  const open = usePalette((palette) => palette.open);
  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      if (event.key.toLowerCase() !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      // It must not cover a question.
      if (document.querySelector(".scrim")) close();
      else openPalette();
    }
    window.addEventListener("keydown", onKey, true);
    return () => window.removeEventListener("keydown", onKey, true);
  }, []);
  return (
    open && (
      <ModalOverlay isOpen isDismissable onOpenChange={close} className="scrim">
        <Modal className="modal palette">
          <Dialog aria-label="Search everything" className="dialog">
            <Finder />
          </Dialog>
        </Modal>
      </ModalOverlay>
    )
  );
}

function openHit(hit: Hit): void {
  close();
  if ("tool" in hit) openTool(hit.server, hit.tool.name);
  else if ("chat" in hit) openChat(hit.chat?.id ?? null);
  else openServer(hit.name);
}

function Finder(): ReactElement {
  const servers = useCore((core) => core.servers);
  const [typed, setTyped] = useState("");
  const [chosen, setChosen] = useState(0);
  const query = typed.trim();
  const tools = useReply("search_tools", query ? { query, limit: TOOL_HITS } : null, servers);
  const { actions, chats } = useChatFinds(query);
  const hits: Hit[] = [
    ...servers.filter((server) => server.name.toLowerCase().includes(query.toLowerCase())),
    ...actions,
    ...(tools.latest ?? []).slice(0, TOOLS_ABOVE_CHATS),
    ...chats,
    ...(tools.latest ?? []).slice(TOOLS_ABOVE_CHATS),
  ];

  // An Enter that outruns the search means its best hit, not that of the text before.
  const settled = !query || tools.reply !== undefined;
  const [entered, setEntered] = useState(false);
  const best = hits[0];
  useEffect(() => {
    if (entered && settled && best) openHit(best);
  }, [entered, settled, best]);

  const rows: Rows<Hit> = {
    id: "search-hits",
    items: hits,
    chosen: Math.min(chosen, hits.length - 1),
    onChoose: (_, index) => setChosen(index),
    onOpen: openHit,
  };
  return (
    <>
      <div
        className="row palette-search"
        onKeyDownCapture={(event) => {
          if (event.key !== "Enter" || settled) return;
          event.stopPropagation();
          setEntered(true);
        }}
      >
        <SearchBox
          autoFocus
          label="Search servers and tools"
          placeholder="Find a server, or a tool by name or description"
          rows={rows}
          value={typed}
          onChange={(text) => {
            setTyped(text);
            setChosen(0);
            setEntered(false);
          }}
        />
      </div>
      <div className="palette-hits">
        <ErrorNotice error={tools.error} onRetry={tools.retry} />
        {hits.length > 0 ? (
          <VirtualListBox rows={rows} label="Matches" rowHeight={ROW_HEIGHT} nameOf={nameOf}>
            {(hit) => <HitRow hit={hit} />}
          </VirtualListBox>
        ) : (
          <p role="status" className="dim palette-none">
            {servers.length === 0
              ? "Add a server, and its tools will be found here."
              : settled
                ? "Nothing matches. Try fewer or other words."
                : "Searching…"}
          </p>
        )}
      </div>
      <p className="row dim palette-keys" aria-hidden>
        <span>↑ ↓ to choose</span>
        <span>Enter to open</span>
        <span>Esc to close</span>
      </p>
    </>
  );
}

function HitRow({ hit }: { hit: Hit }): ReactElement {
  if ("tool" in hit) return <ToolRow tool={hit.tool} server={hit.server} />;
  if (!("chat" in hit)) return <ServerRow server={hit} />;
  return hit.chat ? <ChatRow hit={hit} /> : <strong>New chat</strong>;
}

function nameOf(hit: Hit): string {
  if ("chat" in hit) return visible(hit.chat?.title ?? "New chat");
  return visible("tool" in hit ? `${hit.tool.name} on ${hit.server}` : hit.name);
}

function ServerRow({ server }: { server: ServerView }): ReactElement {
  return (
    <>
      <strong className="row">
        <VisibleText className="truncate" text={server.name} />
      </strong>
      <span className="row-detail">Server · {STATES[server.state.kind].word}</span>
    </>
  );
}
