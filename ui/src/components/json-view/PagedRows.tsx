// Shows a virtual list that can scroll to any row. Browsers limit a scroller's height, so a very long list is split
// into parts.

import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronLeft, ChevronRight } from "lucide-react";
import {
  type HTMLAttributes,
  type ReactElement,
  type ReactNode,
  useCallback,
  useEffect,
  useRef,
  useState,
} from "react";
import { Button } from "../Button";

const LINE_HEIGHT = 19;
const PADDING = 8;

/** Keeps the place of a row that has not arrived yet. */
export function RowToCome({ lines }: { lines: number }): ReactElement {
  return <div style={{ height: LINE_HEIGHT * lines }} />;
}

/** A row to scroll into view. Each new object triggers one scroll. */
export interface Target {
  index: number;
  /** Whether to scroll on to the current match inside the row, which may be taller than the viewport. */
  toMatch: boolean;
}

type Props = Omit<HTMLAttributes<HTMLDivElement>, "children"> & {
  count: number;
  rowsPerPart: number;
  /** This function must keep its identity while the rows stay the same. */
  keyOf?: (index: number) => number;
  /** The number of lines that a row is taken to have until it is measured. */
  typicalLines: number;
  target: Target | undefined;
  children: (index: number) => ReactNode;
};

export function PagedRows({
  count,
  rowsPerPart,
  keyOf,
  typicalLines,
  target,
  children,
  ...attributes
}: Props): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  const [turned, setTurned] = useState({ part: 0, after: undefined as Target | undefined });
  const parts = Math.max(1, Math.ceil(count / rowsPerPart));
  const pending = turned.after === target ? undefined : target;
  const part = Math.min(parts - 1, pending ? Math.floor(pending.index / rowsPerPart) : turned.part);
  const first = part * rowsPerPart;
  const virtual = useVirtualizer({
    count: Math.min(rowsPerPart, count - first),
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => keyOf?.(first + index) ?? first + index, [keyOf, first]),
    estimateSize: () => LINE_HEIGHT * typicalLines,
    overscan: 3,
    paddingStart: PADDING,
    paddingEnd: PADDING,
    scrollPaddingStart: PADDING,
    scrollPaddingEnd: PADDING,
  });

  useEffect(() => {
    if (!pending) return;
    function showMatch(): boolean {
      const viewport = scroller.current;
      const mark = viewport?.querySelector("mark[aria-current]");
      if (!viewport || !mark) return false;
      const match = mark.getBoundingClientRect();
      const { top, bottom, height } = viewport.getBoundingClientRect();
      // The list itself may reach below the window's edge.
      const reveal = (isInList: boolean) => isInList && mark.scrollIntoView({ block: "nearest" });
      if (match.top >= top && match.bottom <= bottom) reveal(true);
      else virtual.scrollToOffset(viewport.scrollTop + match.top - top - height / 2, { onSettled: reveal });
      return true;
    }
    if (pending.toMatch && showMatch()) return;
    virtual.scrollToIndex(pending.index - first, {
      align: pending.toMatch ? "center" : "auto",
      onSettled: (reached) => reached && pending.toMatch && showMatch(),
    });
  }, [pending, first, virtual]);

  function turn(to: number): void {
    setTurned({ part: (to + parts) % parts, after: target });
    virtual.scrollToOffset(0);
  }

  return (
    <>
      <div
        ref={scroller}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and WebKit gives scrollers no focus of their own
        tabIndex={0}
        {...attributes}
        className={`lines mono paged-rows ${attributes.className ?? ""}`}
      >
        <div role="none" className="virtual-space" style={{ height: virtual.getTotalSize() }}>
          {virtual.getVirtualItems().map(({ key, index, start }) => (
            <div
              key={key}
              ref={virtual.measureElement}
              role="none"
              data-index={index}
              className="virtual-row"
              style={{ top: start }}
            >
              {children(first + index)}
            </div>
          ))}
        </div>
      </div>
      {parts > 1 && (
        <div className="row dim paged-parts">
          <Button
            variant="quiet"
            size="small"
            icon={ChevronLeft}
            aria-label="Previous part"
            onPress={() => turn(part - 1)}
          />
          Part {part + 1} of {parts}
          <Button
            variant="quiet"
            size="small"
            icon={ChevronRight}
            aria-label="Next part"
            onPress={() => turn(part + 1)}
          />
        </div>
      )}
    </>
  );
}
