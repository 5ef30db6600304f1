// Shows the chat's header: its title, which opens the list of chats, and its buttons.

import { ChevronDown, SquarePen } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { Dialog, DialogTrigger, Popover } from "react-aria-components";
import type { Chat } from "../../api";
import { Button } from "../../components/Button";
import { VisibleText, visible } from "../../components/VisibleText";
import { openChat } from "../../state/chat/pane";
import { ChatList } from "./ChatList";
import { ChatMenu } from "./ChatMenu";
import { ChatProject } from "./ChatProject";

type Props = { id: number | null; chat?: Chat; children: ReactNode };

export function ChatHeader({ id, chat, children }: Props): ReactElement {
  const title = id === null ? "New chat" : (chat?.title ?? "Chat");
  return (
    <header className="row chat-header">
      <DialogTrigger>
        <Button variant="quiet" className="chat-title" aria-label={`Chats: ${visible(title)}`}>
          <VisibleText className="truncate" text={title} />
          <ChevronDown size={14} aria-hidden />
        </Button>
        <Popover className="popover search-list" placement="bottom start" offset={4}>
          <Dialog aria-label="Chats">{({ close }) => <ChatList onOpened={close} />}</Dialog>
        </Popover>
      </DialogTrigger>
      <span className="push" />
      <ChatProject chat={id} />
      {id !== null && <Button variant="quiet" icon={SquarePen} aria-label="New chat" onPress={() => openChat(null)} />}
      {chat && <ChatMenu key={chat.id} chat={chat} />}
      {children}
    </header>
  );
}
