// Shows a chat's messages as a virtual list, and loads older ones as the user scrolls up.

import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, EyeOff } from "lucide-react";
import { type ReactElement, useCallback, useEffect, useRef } from "react";
import type { Chat } from "../../api";
import { Button } from "../../components/Button";
import { ErrorNotice } from "../../components/Notice";
import { loadOlder, reload, useTranscript } from "../../state/chat/transcript";
import { MessageView } from "./MessageView";
import { SummaryMark } from "./SummaryMark";
import { TurnStatus } from "./TurnStatus";
import { useAutoScroll } from "./useAutoScroll";

const ESTIMATED_HEIGHT = 80;

export function Transcript({ chat }: { chat: Chat }): ReactElement {
  const { messages, hasOlder, error } = useTranscript();
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count: messages.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => messages[index]?.id ?? -1, [messages]),
    estimateSize: () => ESTIMATED_HEIGHT,
    initialOffset: () => messages.length * ESTIMATED_HEIGHT,
    overscan: 4,
    paddingStart: 12,
    // The scroll position holds still when older messages are added above. `useAutoScroll` follows new ones.
    anchorTo: "end",
    scrollEndThreshold: -1,
  });
  const drawn = virtual.getVirtualItems();
  const { away, follow } = useAutoScroll(scroller);

  const lastAsked = messages.findLast(({ role }) => role === "user")?.id;
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new message from the user is the trigger
  useEffect(follow, [lastAsked]);

  const needsOlder = hasOlder && (drawn[0]?.index ?? 0) === 0 && !error;
  // biome-ignore lint/correctness/useExhaustiveDependencies: one page may not fill the viewport
  useEffect(() => {
    if (needsOlder) loadOlder();
  }, [needsOlder, messages[0]?.id]);

  return (
    <div className="fill transcript-frame">
      <ErrorNotice error={error} onRetry={reload} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll from the keyboard */}
      <section ref={scroller} aria-label="Messages" tabIndex={0} className="transcript">
        <div className="chat-column">
          <div className="virtual-space" style={{ height: virtual.getTotalSize() }}>
            {drawn.map(({ key, index, start }) => {
              const message = messages[index];
              const next = messages[index + 1];
              return (
                <div
                  key={key}
                  ref={virtual.measureElement}
                  data-index={index}
                  className="virtual-row"
                  style={{ top: start }}
                >
                  {message && chat.setAside.includes(message.id) && (
                    <p className={`row set-aside set-aside-${message.role}`}>
                      <EyeOff size={12} aria-hidden />
                      Set aside: the model does not see this
                    </p>
                  )}
                  {message && (
                    <MessageView
                      chat={chat.id}
                      stored={message}
                      endsAnswer={next?.role !== "assistant" || !message.blocks.some(({ kind }) => kind === "tool")}
                      isLast={!next}
                    />
                  )}
                  {message && chat.summaries.includes(message.id) && (
                    <SummaryMark chat={chat.id} through={message.id} />
                  )}
                </div>
              );
            })}
          </div>
          <TurnStatus chat={chat} last={messages.at(-1)} />
        </div>
      </section>
      {away && (
        <Button className="transcript-latest" size="small" icon={ArrowDown} onPress={follow}>
          Latest
        </Button>
      )}
    </div>
  );
}
