// Shows the text of a row, with its colours and the matches of a search.

import type { ReactNode } from "react";
import type { RowPart } from "../../api";
import { withDirectionsShown } from "../VisibleText";
import type { Search } from "./useRows";

export function Parts({ parts, search }: { parts: RowPart[]; search: Search | undefined }): ReactNode {
  return parts.map(({ text, style, found }, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a part is identified only by its index
    <span key={index} className={`part-${style}`}>
      {found === null || !search ? (
        withDirectionsShown(text)
      ) : (
        <mark className="find-match" aria-current={found === search.position || undefined}>
          {withDirectionsShown(text)}
        </mark>
      )}
    </span>
  ));
}
