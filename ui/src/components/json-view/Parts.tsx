// Shows the text of a row, with its colours and the matches of a search.

import type { ReactNode } from "react";
import type { RowPart } from "../../api";
import { withDirectionsShown } from "../VisibleText";
import type { Search } from "./useRows";

/** Until `isMarked`, the parts have the matches of an earlier phrase, so none of them is the current one. */
type Props = { parts: RowPart[]; search: Search | undefined; isMarked: boolean };

export function Parts({ parts, search, isMarked }: Props): ReactNode {
  return parts.map(({ text, style, found }, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a part is identified only by its index
    <span key={index} className={`part-${style}`}>
      {found === null || !search ? (
        withDirectionsShown(text)
      ) : (
        <mark className="find-match" aria-current={(isMarked && found === search.position) || undefined}>
          {withDirectionsShown(text)}
        </mark>
      )}
    </span>
  ));
}
