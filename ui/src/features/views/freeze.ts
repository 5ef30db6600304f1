// A view shares the page's thread. One that hangs as it loads must not hang the window again after a restart.

import { rpc } from "../../api";
import { send } from "../../state/toasts";

/** Long enough for its first timers and polls. */
const SETTLED_MS = 10_000;
/** Tells this page's marks from those of a page that never came back. */
const THIS_PAGE = String(performance.timeOrigin);

/** `ready` fails if this call's view hung the last time. Call `settle` once the view has its result. */
export function guardAgainstFreeze(call: number, ending: AbortSignal): { ready: Promise<void>; settle: () => void } {
  const key = `view-loading:${call}`;
  const ready = rpc("recall", { key }).then(async (mark) => {
    if (mark !== null && mark !== THIS_PAGE) {
      throw {
        code: "other",
        message: "Wicket was closed just after it last loaded this view.",
        hint: "If the view had not hung the window, try again.",
      };
    }
    await rpc("remember", { key, value: THIS_PAGE });
  });
  const clear = (): void => send("remember", { key, value: null });
  ending.addEventListener("abort", () => ready.then(clear, clear));
  return { ready, settle: () => setTimeout(() => ending.aborted || clear(), SETTLED_MS) };
}
