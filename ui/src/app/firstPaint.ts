// Preloads what the first frame needs, and tells the core when it is painted, because servers start only then.

import { rpc } from "../api";
import { OPEN_CHAT_KEY } from "../state/chat/pane";
import { useConnection } from "../state/core";
import { FULL_CHAT_KEY, PLACE_KEY } from "../state/navigation";
import { recall } from "../state/remembered";

/** These keys are read together. Nested components would read them one after another, and render again after each. */
const SHELL_KEYS = [PLACE_KEY, FULL_CHAT_KEY, OPEN_CHAT_KEY, "pane:sidebar", "pane:chat"];

export function prepareFirstPaint(): void {
  SHELL_KEYS.forEach(recall);
  document.fonts.load('1em "Inter Variable"');
  const stop = useConnection.subscribe(({ core }) => {
    stop();
    if (core) requestAnimationFrame(() => requestAnimationFrame(() => rpc("painted", {})));
  });
}
