// Shows a result's blocks as a virtual list.

import { type ReactElement, useMemo } from "react";
import { PagedRows, RowToCome, type Target } from "../json-view/PagedRows";
import { Parts } from "../json-view/Parts";
import { type Listing, useCurrentMatch, useRow } from "../json-view/useRows";
import { BlockHead, type Handlers } from "./BlockHead";

const ROWS_PER_PART = 10_000;

type Props = Handlers & { listing: Listing };

export function ContentRows({ listing, ...handlers }: Props): ReactElement {
  const match = useCurrentMatch(listing);
  const target = useMemo((): Target | undefined => match && { index: match.row, toMatch: true }, [match]);
  if (listing.count === 0) return <p className="dim result-nothing">The server sent no content.</p>;
  return (
    <PagedRows
      role="region"
      aria-label="Result text"
      count={listing.count}
      rowsPerPart={ROWS_PER_PART}
      target={target}
      typicalLines={listing.typicalLines}
    >
      {(number) => <ContentRow listing={listing} number={number} {...handlers} />}
    </PagedRows>
  );
}

function ContentRow({ listing, number, ...handlers }: Props & { number: number }): ReactElement {
  const { row, isMarked } = useRow(listing, number);
  if (!row) return <RowToCome lines={listing.typicalLines} />;
  const text = row.parts.length > 0 && <Parts parts={row.parts} search={listing.search} isMarked={isMarked} />;
  return (
    <div className={`result-row ${row.isParted ? "result-row-parted" : ""}`}>
      {row.head ? (
        <BlockHead result={listing.id} block={row.head} address={text} {...handlers} />
      ) : (
        <div className="prose">{text}</div>
      )}
    </div>
  );
}
