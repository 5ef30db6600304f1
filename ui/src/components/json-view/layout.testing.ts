// Gives jsdom, which lays nothing out, the sizes that virtual rows need in order to be drawn.

import { vi } from "vitest";

export function pretendLayout(): void {
  vi.spyOn(Element.prototype, "clientHeight", "get").mockReturnValue(400);
  vi.spyOn(HTMLElement.prototype, "offsetHeight", "get").mockReturnValue(19);
}
