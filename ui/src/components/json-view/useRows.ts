// Fetches the rows of an open result from the core, a page at a time.

import { queryOptions, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { type ApiError, asApiError, type ResultRow, type ResultRows, rpc, type TabOverview } from "../../api";
import { queryClient } from "../../state/queryClient";

/** A page stays for this long after its last row has left the view. */
const KEPT_MS = 5000;

/** One tab of an open result. */
export type Sheet = { id: number; tab: TabOverview };

/** A search in a tab. `position` counts the matches, and `row` is that of the match at it. */
export type Search = { phrase: string; position: number; row: number | null };

/** A tab whose size is known, with the search that is marked in it. */
export type Listing = Sheet & Pick<ResultRows, "count" | "pageSize" | "typicalLines"> & { search?: Search };

function pageQuery({ id, tab: { name, first } }: Sheet, page: number, phrase: string) {
  return queryOptions({
    queryKey: ["result_rows", id, name, page, phrase],
    queryFn: () => rpc("result_rows", { id, tab: name, page, phrase }),
    initialData: page === 0 && phrase === "" && first?.isCounted ? first : undefined,
    staleTime: Infinity,
    gcTime: KEPT_MS,
  });
}

type Measuring = { listing?: Listing; error?: ApiError; retry: () => void };

/** Returns a tab with its size, which grows once the core has laid all of a large tree out. */
export function useListing(sheet: Sheet, search?: Search): Measuring {
  const { data, error, refetch } = useQuery(pageQuery(sheet, 0, ""), queryClient);
  const page = data ?? (error ? undefined : sheet.tab.first);
  return {
    listing: page ? { ...page, ...sheet, search } : undefined,
    error: error ? asApiError(error) : undefined,
    retry: refetch,
  };
}

/** Returns a row once it has arrived. Until `isMarked`, it has the marks of an earlier phrase or none. */
export function useRow(listing: Listing, number: number): { row?: ResultRow; isMarked: boolean } {
  const phrase = listing.search?.phrase ?? "";
  const page = Math.floor(number / listing.pageSize);
  const { data, isPlaceholderData } = useQuery(
    {
      ...pageQuery(listing, page, phrase),
      placeholderData: (earlier) =>
        earlier?.from === page * listing.pageSize ? earlier : (listing.tab.first ?? undefined),
    },
    queryClient,
  );
  // A row near the edge of its page fetches the next page, so that scrolling shows no gap.
  const place = (number % listing.pageSize) / listing.pageSize;
  const next = place >= 0.5 ? page + 1 : page - 1;
  const hasNext = next >= 0 && next * listing.pageSize < listing.count;
  const { id, tab } = listing;
  useEffect(() => {
    if (hasNext) queryClient.prefetchQuery(pageQuery({ id, tab }, next, phrase));
  }, [id, tab, next, hasNext, phrase]);
  const row = data?.rows[number - data.from];
  return { row, isMarked: row !== undefined && !isPlaceholderData };
}

/** Returns the search once the row of its current match has arrived, which is when that can be scrolled to. */
export function useCurrentMatch(listing: Listing): (Search & { row: number }) | undefined {
  const { search } = listing;
  const { isMarked } = useRow(listing, search?.row ?? 0);
  return isMarked && hasRow(search) ? search : undefined;
}

const hasRow = (search: Search | undefined): search is Search & { row: number } => typeof search?.row === "number";
