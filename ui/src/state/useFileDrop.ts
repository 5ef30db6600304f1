// Divides the window between the two things that take dropped files: the chat, and the import to its left.

import { useEffect, useEffectEvent, useState } from "react";
import { watchDrags } from "../api";

/** Returns where the chat begins, which is the window's right edge unless the chat can take files. */
export function chatEdge(): number {
  return document.querySelector(".chat:has(.composer)")?.getBoundingClientRect().left ?? innerWidth;
}

/** Returns where dragged files are: `"here"` over this zone, `"elsewhere"` in the window, or else `undefined`. */
export function useFileDrop(
  zone: "chat" | "import",
  onDrop: (paths: string[]) => void,
): "here" | "elsewhere" | undefined {
  const [place, setPlace] = useState<"here" | "elsewhere">();
  const drop = useEffectEvent(onDrop);
  useEffect(
    () =>
      watchDrags(({ phase, paths, x }) => {
        const now = x >= chatEdge() === (zone === "chat") ? "here" : "elsewhere";
        if (phase === "over") setPlace((before) => before && now);
        else setPlace(phase === "enter" && paths.length > 0 ? now : undefined);
        if (phase === "drop" && now === "here") drop(paths);
      }),
    [zone],
  );
  return place;
}
