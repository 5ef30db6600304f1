// Lays out the chat as a pane beside the page, at full width, or collapsed to a rail.

import { Maximize2, MessageSquare, Minimize2, NotebookPen, PanelRightClose } from "lucide-react";
import { type ReactElement, type ReactNode, useLayoutEffect, useState } from "react";
import { Button } from "../../components/Button";
import { ErrorBoundary } from "../../components/ErrorBoundary";
import { rescueFocus } from "../../components/focus";
import { Empty, Pending, Spinner } from "../../components/Notice";
import { Pane } from "../../components/Pane";
import { NewProvider } from "../../entities/provider/NewProvider";
import { ProviderDialog } from "../../entities/provider/ProviderDialog";
import { NEW_INSTRUCTIONS_KEY, textKey, useAttached } from "../../state/chat/drafts";
import { focusComposer, setFullChat, showChat, useNarrowWindow, useOpenChat } from "../../state/chat/pane";
import { reload, showTranscript, useTranscript } from "../../state/chat/transcript";
import { useCore } from "../../state/core";
import { FULL_CHAT_KEY } from "../../state/navigation";
import { useRemembered } from "../../state/remembered";
import { ChatHeader } from "./ChatHeader";
import { Composer } from "./Composer";
import { InstructionsDialog } from "./InstructionsDialog";
import { Transcript } from "./Transcript";

export function ChatPane(): ReactNode {
  const id = useOpenChat();
  const full = useRemembered(FULL_CHAT_KEY);
  const narrow = useNarrowWindow();
  const working = useCore((core) => core.chat.turns.length > 0) && <Spinner />;
  useLayoutEffect(() => showTranscript(id ?? null), [id]);
  if (id === undefined || full === undefined) return null;

  const resize = (label: string, icon: typeof Maximize2): ReactElement => (
    <Button
      variant="quiet"
      icon={icon}
      aria-label={label}
      onPress={() => {
        setFullChat(!full);
        if (narrow) requestAnimationFrame(() => rescueFocus(".pane-right.pane-rail button"));
        else focusComposer();
      }}
    />
  );
  if (full) {
    return (
      <div className="fill chat-full">
        <Chat id={id}>
          {narrow ? resize("Hide the chat", PanelRightClose) : resize("Put the chat beside the page", Minimize2)}
        </Chat>
      </div>
    );
  }
  if (narrow) {
    return (
      <div className="pane pane-right pane-rail">
        <Button variant="quiet" icon={MessageSquare} aria-label="Show the chat" onPress={showChat} />
        {working}
      </div>
    );
  }
  return (
    <Pane name="chat" side="right" initial={392} min={320} max={900} className="chat-pane" rail={working}>
      {(collapseButton) => (
        <Chat id={id}>
          {resize("Give the chat the full width", Maximize2)}
          {collapseButton}
        </Chat>
      )}
    </Pane>
  );
}

function Chat({ id, children }: { id: number | null; children: ReactNode }): ReactElement {
  const chat = useTranscript((transcript) => (transcript.id === id ? transcript.chat : undefined));
  const error = useTranscript((transcript) => transcript.error);
  const hasProvider = useCore((core) => core.chat.providers.length > 0);
  const hasText = Boolean(useRemembered(textKey(id)));
  const hasAttached = useAttached(id).length > 0;
  const [settingUp, setSettingUp] = useState(false);
  return (
    <section aria-label="Chat" className="fill chat">
      <ChatHeader id={id} chat={chat}>
        {children}
      </ChatHeader>
      <ErrorBoundary key={id}>
        {chat ? (
          <Transcript chat={chat} />
        ) : (
          <div className="fill chat-blank">
            {id !== null ? (
              <Pending what="the chat" error={error} retry={reload} />
            ) : hasProvider ? (
              <Beginning />
            ) : (
              <Empty icon={MessageSquare} title="Chat with your servers">
                <p>
                  Ask in plain words, and a model uses their tools. It needs a key for Anthropic, OpenAI, Gemini or a
                  compatible service, or a model that runs on this computer.
                </p>
                <NewProvider first onSetUp={() => setSettingUp(true)} />
              </Empty>
            )}
          </div>
        )}
      </ErrorBoundary>
      {(hasProvider || id !== null || hasText || hasAttached) && <Composer id={id} chat={chat} />}
      {settingUp && (
        <ProviderDialog
          onClose={() => {
            setSettingUp(false);
            focusComposer();
          }}
        />
      )}
    </section>
  );
}

function Beginning(): ReactElement {
  const instructions = useRemembered(NEW_INSTRUCTIONS_KEY);
  const [isEditing, setEditing] = useState(false);
  return (
    <Empty icon={MessageSquare} title="Ask in plain words">
      <p>The model can use the tools of your servers. Each call asks you first, unless one of your rules allows it.</p>
      <dl className="chat-keys">
        <dt>@</dt>
        <dd>attaches a resource</dd>
        <dt>/</dt>
        <dd>runs a prompt</dd>
        <dt>Shift ↵</dt>
        <dd>starts a new line</dd>
      </dl>
      <p className="chat-instructions">
        <Button size="small" icon={NotebookPen} onPress={() => setEditing(true)}>
          {instructions ? "Edit this chat's instructions" : "Add instructions"}
        </Button>
      </p>
      {isEditing && <InstructionsDialog onClose={() => setEditing(false)} />}
    </Empty>
  );
}
