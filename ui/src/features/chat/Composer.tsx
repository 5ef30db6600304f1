// Shows the message box with its attachments, model picker, tool switches and Send or Stop button.

import { Paperclip, Square } from "lucide-react";
import { type KeyboardEvent, type ReactElement, useEffect, useState } from "react";
import { type Chat, type ItemHit, rpc } from "../../api";
import { Button } from "../../components/Button";
import { Empty, ErrorNotice, Spinner } from "../../components/Notice";
import { useAutosize } from "../../components/useAutosize";
import { listKeyboardProps } from "../../components/VirtualListBox";
import { ModelPicker } from "../../entities/provider/ModelPicker";
import {
  attachPrompt,
  attachResource,
  sendDraft,
  setAttached,
  textKey,
  useAttached,
  useNewSwitches,
} from "../../state/chat/drafts";
import { attachFiles, pastedFiles, refreshFiles, useDraftFiles } from "../../state/chat/files";
import { focusComposer, useComposerFocus } from "../../state/chat/pane";
import { afterEdit, pastedIn, setPasted, usePasteTracking } from "../../state/chat/pasted";
import { newChatProject } from "../../state/chat/project";
import { setSwitches } from "../../state/chat/transcript";
import { turnOf } from "../../state/chatReducer";
import { useCore } from "../../state/core";
import { remember, useRemembered } from "../../state/remembered";
import { send, showError } from "../../state/toasts";
import { useAction } from "../../state/useAction";
import { useFileDrop } from "../../state/useFileDrop";
import { ArgumentsDialog } from "./ArgumentsDialog";
import { AttachedChip, StoredChip } from "./AttachedChip";
import { mentionAt } from "./mention";
import { Suggestions, useSuggested } from "./Suggestions";
import { sendsMessage } from "./sendKey";
import { ToolSwitches } from "./ToolSwitches";

export function Composer({ id, chat }: { id: number | null; chat?: Chat }): ReactElement {
  const stored = useRemembered(textKey(id));
  const text = stored ?? "";
  const setText = (text: string): void => remember(textKey(id), text || null);
  const trackPaste = usePasteTracking(id, "new", text);
  const attached = useAttached(id);
  const { files, isReading, errors } = useDraftFiles(id);
  const dragged = useFileDrop("chat", attach);
  const area = useAutosize(text);
  const defaultModel = useCore((core) => core.chat.defaultModel);
  const model = chat?.model ?? defaultModel;
  const [newSwitches, setNewSwitches] = useNewSwitches();
  const running = useCore((core) => turnOf(core.chat, id) !== undefined);
  const sending = useAction();
  const fetching = useAction();
  // Only the latest error is shown, and only in the chat where it happened.
  const [tried, setTried] = useState<{ id: number | null; what: "send" | "fetch" }>();
  const error = tried?.id === id ? (tried.what === "send" ? sending : fetching).error : undefined;
  const [filling, setFilling] = useState<ItemHit>();

  const [caret, setCaret] = useState<number>();
  const [dismissedAt, setDismissedAt] = useState<number>();
  const found = caret === undefined ? undefined : mentionAt(text, caret);
  const mention = found?.start === dismissedAt ? undefined : found;
  const suggested = useSuggested(mention, pick);

  const focusWanted = useComposerFocus(({ wanted }) => wanted);
  useEffect(() => {
    if (!focusWanted) return;
    // The focus waits one frame, because a closing popover or dialog first returns it to its own button.
    const frame = requestAnimationFrame(() => {
      area.current?.focus();
      useComposerFocus.setState({ wanted: false });
    });
    return () => cancelAnimationFrame(frame);
  }, [focusWanted, area]);

  function attach(added: (File | string)[]): void {
    if (added.length === 0) return;
    setTried(undefined);
    attachFiles(id, added);
    focusComposer();
  }

  function pick(hit: ItemHit): void {
    if (!mention || fetching.busy) return;
    const { server, item } = hit;
    const rest = text.slice(0, mention.start) + text.slice(mention.end);
    setPasted(id, "new", afterEdit(pastedIn(id, "new"), text, rest, false, mention.start));
    setText(rest);
    setCaret(undefined);
    if (item.kind === "template" || (item.kind === "prompt" && item.arguments.length > 0)) {
      setFilling(hit);
      return;
    }
    setTried({ id, what: "fetch" });
    const owner = { chat: id, project: newChatProject() };
    fetching.run(async () => {
      if (item.kind === "resource") {
        attachResource(server, item.uri, await rpc("chat_resource", { owner, server, uri: item.uri }), item.name, id);
      } else
        attachPrompt(server, item.name, await rpc("chat_prompt", { owner, server, prompt: item.name, values: {} }), id);
    });
  }

  const hasAttached = attached.length + files.length > 0;
  const isLoading = fetching.busy || isReading;
  const ready = !running && !isLoading && (text.trim() !== "" || hasAttached);
  function submit(): void {
    if (!ready) return;
    setTried({ id, what: "send" });
    sending.run(() => sendDraft(id, model, newSwitches));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const listing = mention && suggested.rows.items.length > 0;
    if (mention && event.key === "Escape") setDismissedAt(mention.start);
    else if (listing && (event.key === "ArrowUp" || event.key === "ArrowDown"))
      listKeyboardProps(suggested.rows).onKeyDown(event);
    else if (sendsMessage(event)) {
      event.preventDefault();
      // Enter is ignored while the suggestions still belong to the previous text.
      if (mention && !suggested.search.reply && !suggested.search.error) return;
      if (listing) listKeyboardProps(suggested.rows).onKeyDown(event);
      else submit();
    }
  }

  return (
    <div className="stack chat-column composer">
      {dragged && (
        <div className="drop-target" data-place={dragged}>
          <Empty icon={Paperclip} title="Drop to attach">
            Text files, images and PDFs. They go to the model with your next message.
          </Empty>
        </div>
      )}
      {[...errors, error].map((error, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a notice holds no state
        <ErrorNotice key={index} error={error} />
      ))}
      <div className="composer-box">
        {mention && <Suggestions sign={mention.sign} {...suggested} />}
        {(hasAttached || isLoading) && (
          <ul aria-label="Attached" className="attached-list">
            {files.map((file) => (
              <StoredChip
                key={file.id}
                chat={id}
                attachment={file}
                onRemove={() => {
                  rpc("remove_draft_file", { id: file.id }).then(refreshFiles, showError);
                  setTried(undefined);
                  focusComposer();
                }}
              />
            ))}
            {attached.map((item, index) => (
              <AttachedChip
                // biome-ignore lint/suspicious/noArrayIndexKey: a chip holds no state
                key={index}
                item={item}
                onRemove={() => {
                  setAttached(id, attached.toSpliced(index, 1));
                  focusComposer();
                }}
              />
            ))}
            {isLoading && (
              <li className="row field-description">
                <Spinner /> {isReading ? "Reading…" : "Asking the server…"}
              </li>
            )}
          </ul>
        )}
        <textarea
          ref={area}
          rows={2}
          aria-label="Message"
          aria-controls={mention && suggested.rows.id}
          aria-activedescendant={listKeyboardProps(suggested.rows)["aria-activedescendant"]}
          placeholder="Message, / for prompts, @ for resources"
          readOnly={stored === undefined}
          value={text}
          onChange={({ target, nativeEvent }) => {
            trackPaste(nativeEvent);
            setText(target.value);
            setCaret(target.selectionStart);
            if (!mentionAt(target.value, target.selectionStart)) setDismissedAt(undefined);
          }}
          onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
          onBlur={() => setCaret(undefined)}
          onKeyDown={onKeyDown}
          onPaste={(event) => {
            const files = pastedFiles(event.clipboardData);
            if (!files) return;
            event.preventDefault();
            files.then(attach, showError);
          }}
        />
        <div className="row composer-bar">
          <Button
            variant="quiet"
            size="small"
            icon={Paperclip}
            aria-label="Attach files"
            onPress={() => rpc("pick_files", {}).then(attach, showError)}
          />
          <ModelPicker
            small
            value={model}
            onChange={(model) =>
              id === null ? send("choose_model", { model }) : send("set_chat_model", { chat: id, model })
            }
          />
          <ToolSwitches
            switches={chat?.switches ?? newSwitches}
            onChange={(switches) => (chat ? setSwitches(chat, switches) : setNewSwitches(switches))}
          />
          {running && id !== null ? (
            <Button
              className="push"
              icon={Square}
              aria-label="Stop the answer"
              onPress={() => {
                send("stop_turn", { chat: id });
                area.current?.focus();
              }}
            >
              Stop
            </Button>
          ) : (
            <Button
              variant="primary"
              className="push"
              aria-label="Send the message"
              isDisabled={!ready}
              isPending={sending.busy}
              onPress={() => {
                submit();
                area.current?.focus();
              }}
            >
              Send
            </Button>
          )}
        </div>
      </div>
      {filling && <ArgumentsDialog hit={filling} chat={id} onClose={() => setFilling(undefined)} />}
    </div>
  );
}
