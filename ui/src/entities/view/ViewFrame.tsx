// Runs a view in a sandboxed frame, from its handshake to its teardown.

import { type AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
import { type ReactElement, useEffect, useEffectEvent, useRef, useState } from "react";
import { type ApiError, asApiError, type CallDetail, type OpenedView } from "../../api";
import { visible } from "../../components/VisibleText";
import { useUnsaved } from "../../state/unsaved";
import { makeBridge } from "./bridge";
import { hostContext, MAX_HEIGHT, watchContext } from "./context";
import { guardAgainstFreeze } from "./freeze";
import { guardKeyboard } from "./keyboard";

/** The controls that the card gets once the view has finished its handshake. */
export type Controls = { canGrow: boolean; leave: () => Promise<unknown> };

type Props = {
  view: OpenedView;
  detail: CallDetail;
  isOnline: boolean;
  isFull: boolean;
  onFull: (isFull: boolean) => void;
  onControls: (controls: Controls | undefined) => void;
  onFailure: (error: ApiError) => void;
  /** Called when the view asks to be closed. */
  onDone: () => void;
};

const HANDSHAKE_SECONDS = 10;
const TEARDOWN_MS = 1000;
const FIRST_HEIGHT = 280;
const MIN_HEIGHT = 48;

const broken = (message: string): ApiError => ({ code: "other", message, hint: "Tell the server's author." });

export default function ViewFrame(props: Props): ReactElement {
  const { view, detail, isFull } = props;
  const frame = useRef<HTMLIFrameElement>(null);
  // The height is kept, so that a chat does not jump when the view scrolls back in.
  const [height = FIRST_HEIGHT, setHeight] = useUnsaved<number>(`view-height:${detail.call.id}`);
  const [readyBridge, setReadyBridge] = useState<AppBridge>();
  const latest = useEffectEvent(() => ({ ...props, setHeight }));

  useEffect(() => {
    const element = frame.current;
    const page = element?.contentWindow;
    if (!element || !page) return;
    const { detail, isOnline, onFailure, onControls } = latest();
    const ending = new AbortController();
    const fail = (cause: unknown): void => {
      if (!ending.signal.aborted) onFailure(asApiError(cause));
    };
    const bridge = makeBridge(view, detail.call, isOnline, hostContext(view, element, false));
    const canGrow = (): boolean => bridge.getAppCapabilities()?.availableDisplayModes?.includes("fullscreen") ?? true;
    const freezeGuard = guardAgainstFreeze(detail.call.id, ending.signal);
    const isInUse = guardKeyboard(element, view.inputToken, ending.signal, () =>
      fail(broken("It kept taking the keyboard from you.")),
    );
    let handshakeTimer: ReturnType<typeof setTimeout> | undefined;
    let isInitialized = false;

    bridge.onerror = ({ message }) =>
      fail(broken(`It broke the protocol. ${message.replace(/\s+/g, " ").slice(0, 300)}`));
    bridge.addEventListener("initialized", async () => {
      isInitialized = true;
      clearTimeout(handshakeTimer);
      setReadyBridge(bridge);
      const leave = () => bridge.teardownResource({}, { timeout: TEARDOWN_MS }).catch(() => undefined);
      onControls({ canGrow: canGrow(), leave });
      await bridge.sendToolInput({ arguments: JSON.parse(detail.arguments) }).catch(fail);
      await bridge.sendToolResult(JSON.parse(detail.result ?? "{}")).catch(fail);
      freezeGuard.settle();
    });
    bridge.addEventListener("sizechange", ({ height }) => {
      if (height === undefined || latest().isFull) return;
      latest().setHeight(Math.min(Math.max(Math.ceil(height), MIN_HEIGHT), MAX_HEIGHT));
    });
    bridge.addEventListener("requestteardown", () => latest().onDone());
    bridge.onrequestdisplaymode = async ({ mode }) => {
      // A view may go full size only while the user is interacting with it.

      const isFull = mode === "inline" ? false : latest().isFull || (mode === "fullscreen" && isInUse() && canGrow());
      latest().onFull(isFull);
      return { mode: isFull ? "fullscreen" : "inline" };
    };

    function awaitHandshake(): void {
      const giveUp = (): void =>
        fail(broken(`It loaded, but said nothing to Wicket for ${HANDSHAKE_SECONDS} seconds.`));
      if (!isInitialized) handshakeTimer ??= setTimeout(giveUp, HANDSHAKE_SECONDS * 1000);
    }
    // The frame loads only after the bridge is connected, or its first message could be missed.
    Promise.all([freezeGuard.ready, bridge.connect(new PostMessageTransport(page, page))]).then(() => {
      if (ending.signal.aborted) return;
      element.addEventListener("load", awaitHandshake, { signal: ending.signal });
      element.src = view.url;
    }, fail);

    return () => {
      ending.abort();
      clearTimeout(handshakeTimer);
      onControls(undefined);
      bridge.close();
    };
  }, [view]);

  useEffect(() => {
    const element = frame.current;
    if (readyBridge && element)
      return watchContext(element, () => readyBridge.setHostContext(hostContext(view, element, isFull)));
  }, [readyBridge, view, isFull]);

  return (
    // biome-ignore lint/a11y/useIframeTitle: Chromium would show a title as a tooltip all over the view.
    <iframe
      ref={frame}
      aria-label={`The view of ${visible(detail.call.tool)}`}
      className="view-frame"
      style={isFull ? undefined : { height }}
      // The view has a different origin from the desktop, so allow-same-origin gives it storage but no access to this
      // page.
      sandbox="allow-scripts allow-same-origin allow-forms"
      referrerPolicy="no-referrer"
    />
  );
}
