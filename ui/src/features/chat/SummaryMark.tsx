// Marks the place up to which the model has a summary instead of the messages, and shows that summary.

import { ChevronRight } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../../components/Button";
import { Markdown } from "../../components/markdown";
import { Pending } from "../../components/Notice";
import { useUnsaved } from "../../state/unsaved";
import { useReply } from "../../state/useReply";

export function SummaryMark({ chat, through }: { chat: number; through: number }): ReactElement {
  const [open = false, setOpen] = useUnsaved<boolean>(`fold:summary:${through}`);
  const { reply, error, retry } = useReply("chat_summary", open ? { chat, through } : null);
  return (
    <aside aria-label="Summary" className="summary-mark">
      <div className="row">
        <Button variant="quiet" size="small" data-fold aria-expanded={open} onPress={() => setOpen(!open)}>
          <ChevronRight size={13} className="fold-mark" aria-hidden />
          Summarised up to here
        </Button>
      </div>
      {open && (
        <div className="stack summary-text">
          <p className="field-description">The model wrote this, and read it in place of the messages above.</p>
          {reply === undefined ? <Pending what="the summary" error={error} retry={retry} /> : <Markdown text={reply} />}
        </div>
      )}
    </aside>
  );
}
