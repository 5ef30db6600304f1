// Shows a virtual list box with rows of equal height and one selected row.

import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactElement, type ReactNode, useEffect, useLayoutEffect, useRef } from "react";

export type Rows<Item> = {
  /** The list's DOM id, which must be unique in the page. */
  id: string;
  items: Item[];
  /** The index of the selected item, or -1 if there is none. */
  chosen: number;
  /** Called when the arrow keys reach an item. */
  onChoose: (item: Item, index: number) => void;
  /** Called on a click or on Enter. */
  onOpen: (item: Item, index: number) => void;
};

const PAGE_ROWS = 10;
const HEADING_HEIGHT = 30;

/**
 * Returns the props for the element that controls the list by keyboard: the list itself, or a search field above it.
 */
export function listKeyboardProps<Item>({ id, items, chosen, onChoose, onOpen }: Rows<Item>): {
  "aria-activedescendant": string | undefined;
  onKeyDown: (event: KeyboardEvent) => void;
} {
  return {
    "aria-activedescendant": chosen < 0 ? undefined : `${id}-${chosen}`,
    onKeyDown(event) {
      const ends = event.target instanceof HTMLInputElement ? {} : { Home: -Infinity, End: Infinity };
      const steps = { Enter: 0, ArrowUp: -1, ArrowDown: 1, PageUp: -PAGE_ROWS, PageDown: PAGE_ROWS, ...ends };
      const step = steps[event.key as keyof typeof steps];
      if (step === undefined || event.nativeEvent.isComposing) return;
      event.preventDefault();
      const index = Math.max(0, Math.min(items.length - 1, chosen + step));
      const item = items[index];
      if (item !== undefined) (step === 0 ? onOpen : onChoose)(item, index);
    },
  };
}

type Props<Item> = {
  rows: Rows<Item>;
  label: string;
  rowHeight: number;
  /** Names the group of an item. A heading is drawn wherever the name changes. */
  groupOf?: (item: Item) => string;
  /** Called when the last row is rendered. */
  onEnd?: () => void;
  children: (item: Item) => ReactNode;
};

export function VirtualListBox<Item>({ rows, label, rowHeight, groupOf, onEnd, children }: Props<Item>): ReactElement {
  const { id, items, chosen } = rows;
  const scroller = useRef<HTMLDivElement>(null);
  const groups = groupOf ? items.map(groupOf) : [];
  const headings = groups.map((group, index) => (group === groups[index - 1] ? undefined : group));
  const virtual = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => rowHeight + (headings[index] ? HEADING_HEIGHT : 0),
    overscan: 8,
    paddingEnd: 8,
  });
  const drawn = virtual.getVirtualItems();

  const layout = headings.join("\n");
  useLayoutEffect(() => {
    if (layout) virtual.measure();
  }, [layout, virtual]);

  useEffect(() => {
    if (chosen >= 0) virtual.scrollToIndex(chosen);
  }, [chosen, virtual]);

  const atEnd = drawn.at(-1)?.index === items.length - 1;
  useEffect(() => {
    if (atEnd) onEnd?.();
  }, [atEnd, onEnd]);

  return (
    <div
      ref={scroller}
      id={id}
      role="listbox"
      aria-label={label}
      tabIndex={0}
      className="listbox"
      {...listKeyboardProps(rows)}
    >
      <div className="virtual-space" style={{ height: virtual.getTotalSize() }}>
        {drawn.map(
          ({ index, start }) =>
            headings[index] && (
              <div
                key={index}
                aria-hidden
                className="virtual-row listbox-heading"
                style={{ top: start, height: HEADING_HEIGHT }}
              >
                {headings[index]}
              </div>
            ),
        )}
        {drawn.map(({ index, end }) => {
          const item = items[index] as Item;
          return (
            // biome-ignore lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the list keeps the focus and takes the keys
            <div
              key={index}
              id={`${id}-${index}`}
              role="option"
              aria-selected={index === chosen}
              aria-posinset={index + 1}
              aria-setsize={items.length}
              aria-description={groups[index]}
              className="virtual-row listbox-row"
              style={{ top: end - rowHeight, height: rowHeight }}
              onClick={() => rows.onOpen(item, index)}
            >
              <div>{children(item)}</div>
            </div>
          );
        })}
      </div>
    </div>
  );
}
