// Sums up a call's changes to files in a few words, for a row or a folded card.

import type { ReactNode } from "react";
import type { ChangeCount } from "../../api";
import { DiffCounts } from "../../components/Diff";
import { pluralize } from "../../lib/format";

export function ChangeSummary({ changes }: { changes: ChangeCount | null | undefined }): ReactNode {
  if (!changes) return null;
  const { files, undone, added, removed } = changes;
  const hasLines = Boolean(added || removed);
  return (
    <span className="change-summary">
      {undone === files ? (
        "Undone"
      ) : (
        <>
          {(files > 1 || !hasLines) && `${pluralize(files, "file")} `}
          <DiffCounts added={added ?? 0} removed={removed ?? 0} />
        </>
      )}
    </span>
  );
}
