// Shows records as a virtual table that sorts, filters, and copies or saves what it shows as CSV.

import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp, Search } from "lucide-react";
import { type ReactElement, useDeferredValue, useMemo, useRef, useState } from "react";
import { Input } from "react-aria-components";
import type { Table } from "../../api";
import { textToBase64 } from "../../lib/bytes";
import { pluralize } from "../../lib/format";
import { Button } from "../Button";
import { CopyButton } from "../CopyButton";
import { VisibleText, visible } from "../VisibleText";
import { filtered, type Sorting, sorted, toCsv } from "./rows";

const ROW_HEIGHT = 29;
/** A column's width is taken from this many rows, so that it stays the same while the table scrolls. */
const SAMPLED_ROWS = 200;
const WIDEST_TEXT = 36;
const WIDEST_NUMBER = 42;
/** A longer cell is cut, and shows this many times more at each request. */
const SHOWN_CHARACTERS = 160;
const MORE = 25;

/** Returns each column's width in characters, with its padding. */
function widthsOf({ columns, rows }: Table): number[] {
  return columns.map(({ name, isNumeric }, index) => {
    const sample = isNumeric ? rows : rows.slice(0, SAMPLED_ROWS);
    const longest = sample.reduce((most, row) => Math.max(most, row[index]?.length ?? 4), name.length + 2);
    return Math.min(longest, isNumeric ? WIDEST_NUMBER : WIDEST_TEXT) + 4;
  });
}

type Props = { table: Table; onSave: (name: string, base64: string) => void };

export function RecordTable({ table, onSave }: Props): ReactElement {
  const [sorting, setSorting] = useState<Sorting>();
  const [phrase, setPhrase] = useState("");
  const sought = useDeferredValue(phrase);
  const order = useMemo(() => sorted(table, sorting), [table, sorting]);
  const shown = useMemo(() => filtered(table, order, sought), [table, order, sought]);
  const widths = useMemo(() => widthsOf(table), [table]);
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count: shown.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });
  const items = virtual.getVirtualItems();
  const above = items[0]?.start ?? 0;
  const below = virtual.getTotalSize() - (items.at(-1)?.end ?? 0);
  const total = pluralize(table.rows.length, "row");

  function sortBy(column: number): void {
    const isSame = sorting?.column === column;
    setSorting(isSame && sorting.isDescending ? undefined : { column, isDescending: isSame });
    virtual.scrollToOffset(0);
  }

  return (
    <div className="records">
      <div className="row records-tools">
        {table.name && <VisibleText className="records-name truncate" text={table.name} />}
        <output className="dim">{shown === order ? total : `${shown.length.toLocaleString("en")} of ${total}`}</output>
        <div className="search-box push">
          <Search size={14} aria-hidden />
          <Input
            aria-label={`Filter ${visible(table.name) || "rows"}`}
            placeholder="Filter"
            className="input"
            autoComplete="off"
            spellCheck={false}
            value={phrase}
            onChange={(event) => {
              setPhrase(event.target.value);
              virtual.scrollToOffset(0);
            }}
          />
        </div>
        <span className="records-export">
          <CopyButton label="Copy CSV" text={async () => toCsv(table, shown)} />
          {/* Without the byte order mark, Excel reads the file in the system's old encoding. */}
          <Button
            variant="quiet"
            size="small"
            onPress={() => onSave(`${table.name || "result"}.csv`, textToBase64(`\u{feff}${toCsv(table, shown)}`))}
          >
            Save CSV
          </Button>
        </span>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and WebKit gives scrollers no focus of their own */}
      <div ref={scroller} className="records-scroller" tabIndex={0}>
        <table
          className="mono"
          aria-label={visible(table.name) || "Records"}
          aria-rowcount={shown.length + 1}
          style={{ width: `${widths.reduce((sum, width) => sum + width, 0)}ch` }}
        >
          <colgroup>
            {table.columns.map(({ name }, index) => (
              <col key={name} style={{ width: `${widths[index]}ch` }} />
            ))}
            <col />
          </colgroup>
          <thead>
            <tr aria-rowindex={1}>
              {table.columns.map(({ name, isNumeric }, index) => {
                const direction = sorting?.column === index && (sorting.isDescending ? "descending" : "ascending");
                const Arrow = direction === "descending" ? ArrowDown : ArrowUp;
                return (
                  <th key={name} scope="col" aria-sort={direction || undefined} data-numeric={isNumeric || undefined}>
                    <button type="button" onClick={() => sortBy(index)}>
                      <VisibleText className="truncate" text={name || '""'} />
                      <Arrow size={12} aria-hidden />
                    </button>
                  </th>
                );
              })}
              <td />
            </tr>
          </thead>
          <tbody>
            {above > 0 && <tr style={{ height: above }} />}
            {items.map(({ index }) => (
              <tr
                key={`${index}:${shown[index]}`}
                ref={virtual.measureElement}
                data-index={index}
                aria-rowindex={index + 2}
              >
                {table.columns.map(({ name, isNumeric }, column) => (
                  <td key={name} data-numeric={isNumeric || undefined}>
                    <Cell text={table.rows[shown[index] as number]?.[column] ?? null} />
                  </td>
                ))}
                <td />
              </tr>
            ))}
            {below > 0 && <tr style={{ height: below }} />}
          </tbody>
        </table>
        {shown.length === 0 && <p className="dim result-nothing">No row holds those words.</p>}
      </div>
    </div>
  );
}

function Cell({ text }: { text: string | null }): ReactElement {
  const [limit, setLimit] = useState(SHOWN_CHARACTERS);
  if (text === null) return <span className="records-null">null</span>;
  const splitsPair = (text.codePointAt(limit - 1) ?? 0) > 0xffff;
  return (
    <>
      <VisibleText text={text.slice(0, limit + Number(splitsPair))} />
      {text.length > limit && (
        <button type="button" className="records-more" onClick={() => setLimit(limit * MORE)}>
          … more
        </button>
      )}
    </>
  );
}
