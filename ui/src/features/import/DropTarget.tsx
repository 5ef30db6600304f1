// Accepts files dropped on the window outside the chat, and opens them in the import review.

import { Import } from "lucide-react";
import type { ReactNode } from "react";
import { Empty } from "../../components/Notice";
import { importFiles } from "../../entities/import/pending";
import { chatEdge, useFileDrop } from "../../state/useFileDrop";

export function DropTarget(): ReactNode {
  const place = useFileDrop("import", importFiles);
  return (
    place && (
      <div className="drop-target" data-place={place} style={{ marginRight: innerWidth - chatEdge() }}>
        <Empty icon={Import} title="Drop to import">
          A settings file, a project folder or a .mcpb bundle. Nothing runs until you press Start.
        </Empty>
      </div>
    )
  );
}
