// Shows the rows of a JSON text as a collapsible tree, for the mouse and the keyboard.

import { ChevronDown, ChevronRight } from "lucide-react";
import { type KeyboardEvent, type ReactElement, useId, useMemo, useState } from "react";
import type { RowFold } from "../../api";
import { pluralize } from "../../lib/format";
import { type Folds, revealing, unfolded } from "./folds";
import { PagedRows, RowToCome, type Target } from "./PagedRows";
import { Parts } from "./Parts";
import { type Listing, type Search, useCurrentMatch, useRow } from "./useRows";

const ROWS_PER_PART = 100_000;
const PAGE_ROWS = 15;

interface TreeState {
  folds: Folds;
  /** The row that the keys act on. */
  cursor: number;
  /** The match that was last expanded and scrolled to. */
  match?: Search;
  target?: Target;
}

/** Give this component a new key for each result and tab. */
export function JsonTree({ listing, label }: { listing: Listing; label: string }): ReactElement {
  const id = useId();
  const [state, setState] = useState<TreeState>({ folds: new Map(), cursor: 0 });
  const { folds, cursor } = state;
  const shown = useMemo(() => unfolded(listing.count, folds), [listing.count, folds]);
  const current = useRow(listing, cursor).row;
  const match = useCurrentMatch(listing);
  if (match && match !== state.match) moveTo(match.row, revealing(folds, match.row), match);

  function moveTo(row: number, next = folds, found?: Search): void {
    const target = { index: unfolded(listing.count, next).placeOf(row), toMatch: found !== undefined };
    setState({ folds: next, cursor: row, match: found ?? state.match, target });
  }

  function toggle(row: number, { last }: RowFold): void {
    const next = new Map(folds);
    if (!next.delete(row)) next.set(row, last);
    moveTo(row, next);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = (by: number): void =>
      moveTo(shown.rowAt(Math.max(0, Math.min(shown.count - 1, shown.placeOf(cursor) + by))));
    const fold = current?.fold;
    const actions: Record<string, () => void> = {
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      PageDown: () => step(PAGE_ROWS),
      PageUp: () => step(-PAGE_ROWS),
      Home: () => step(-Infinity),
      End: () => step(Infinity),
      ArrowRight: () => (fold && folds.has(cursor) ? toggle(cursor, fold) : step(fold ? 1 : 0)),
      ArrowLeft: () => (fold && !folds.has(cursor) ? toggle(cursor, fold) : moveTo(current?.parent ?? cursor)),
      Enter: () => fold && toggle(cursor, fold),
      " ": () => fold && toggle(cursor, fold),
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  return (
    <PagedRows
      role="tree"
      aria-label={label}
      aria-activedescendant={`${id}-${cursor}`}
      className="json-tree"
      onKeyDown={onKeyDown}
      count={shown.count}
      rowsPerPart={ROWS_PER_PART}
      keyOf={shown.rowAt}
      target={state.target}
      typicalLines={listing.typicalLines}
    >
      {(place) => {
        const number = shown.rowAt(place);
        return (
          <TreeRow
            id={`${id}-${number}`}
            listing={listing}
            number={number}
            isFolded={folds.has(number)}
            isSelected={number === cursor}
            onClick={(fold) =>
              fold && getSelection()?.isCollapsed !== false
                ? toggle(number, fold)
                : setState({ ...state, cursor: number })
            }
          />
        );
      }}
    </PagedRows>
  );
}

type RowProps = {
  id: string;
  listing: Listing;
  number: number;
  isFolded: boolean;
  isSelected: boolean;
  onClick: (fold: RowFold | null) => void;
};

function TreeRow({ id, listing, number, isFolded, isSelected, onClick }: RowProps): ReactElement {
  const { row, isMarked } = useRow(listing, number);
  if (!row) return <RowToCome lines={listing.typicalLines} />;
  const { parts, depth, fold } = row;
  const Chevron = isFolded ? ChevronRight : ChevronDown;
  return (
    // biome-ignore lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the tree keeps the focus and takes the keys
    <div
      id={id}
      role="treeitem"
      aria-level={depth + 1}
      aria-expanded={fold ? !isFolded : undefined}
      aria-selected={isSelected}
      className="json-row"
      style={{ marginLeft: `min(${2 * depth}ch, 50%)` }}
      onClick={() => onClick(fold)}
    >
      {fold && <Chevron size={12} className="json-chevron" aria-hidden />}
      <Parts parts={parts} search={listing.search} isMarked={isMarked} />
      {fold && isFolded && (
        <>
          <span className="json-folded">{pluralize(fold.children, fold.closing.startsWith("]") ? "item" : "key")}</span>
          {fold.closing}
        </>
      )}
    </div>
  );
}
