// Shows a session's calls in the order in which they were made.

import { memo, type ReactElement, useState } from "react";
import { Button as AriaButton } from "react-aria-components";
import type { Call } from "../../api";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { Pending } from "../../components/Notice";
import { VisibleText, visible } from "../../components/VisibleText";
import { ChangeSummary } from "../../entities/call/ChangeSummary";
import { outcomeOf } from "../../entities/call/labels";
import { formatDuration, formatMinute } from "../../lib/format";
import { useCore } from "../../state/core";
import { useReply } from "../../state/useReply";
import { titleOf } from "./CallRecord";
import type { HistoryState } from "./useHistory";

const STEP = 40;

type Props = {
  history: HistoryState;
  isSearched: boolean;
  /** The id of the call that the user has just come back from. */
  focusOn?: number;
  onOpen: (call: number) => void;
};

export function SessionCalls({ history, isSearched, focusOn, onOpen }: Props): ReactElement {
  const { calls, error, retry, readOlder } = history;
  const [count, setCount] = useState(Math.max(STEP, (calls?.findIndex(({ id }) => id === focusOn) ?? 0) + 1));
  if (!calls) return <Pending what="the calls" error={error} retry={retry} />;
  function showEarlier(): void {
    // The next page is read ahead of need, so that this button stays for as long as there are earlier calls.
    if (count + 2 * STEP >= (calls?.length ?? 0)) readOlder();
    setCount(count + STEP);
  }
  return (
    <section className="card session-calls" aria-label="Calls">
      <div className="card-header">
        <h3>{isSearched ? "Matching calls" : "Calls"}</h3>
        {calls.length > count && (
          <Button variant="link" size="small" className="push" onPress={showEarlier}>
            Show earlier calls
          </Button>
        )}
      </div>
      {calls.length === 0 && <p className="card-row dim">None yet. Each call shows here as it is made.</p>}
      <ol>
        {calls
          .slice(0, count)
          .reverse()
          .map((call) => (
            <li key={call.id}>
              <AriaButton className="session-call" autoFocus={call.id === focusOn} onPress={() => onOpen(call.id)}>
                <Cells call={call} />
              </AriaButton>
            </li>
          ))}
      </ol>
    </section>
  );
}

const Cells = memo(function Cells({ call }: { call: Call }): ReactElement {
  const summary = useReply("call_subject", { id: call.id }, call.edited).reply ?? "";
  return (
    <>
      <time className="dim">{formatMinute(call.startedAt)}</time>
      <VisibleText className="mono truncate" text={`${call.server} · ${titleOf(call)}`} />
      <span className="row session-call-summary">
        <VisibleText className="truncate" text={summary} /> <ChangeSummary changes={call.changes} />
      </span>
      <span className="session-call-verdict">
        <Standing call={call} />
      </span>
      <span className="dim session-call-time">{call.durationMs !== null && formatDuration(call.durationMs)}</span>
    </>
  );
});

/** Shows what is most worth knowing of a call: that it did not end well, or else who allowed it. */
function Standing({ call }: { call: Call }): ReactElement {
  const isRoutine = useCore(({ rules }) =>
    rules.some(({ id, conditions }) => id === call.rule && conditions.some(({ kind }) => kind === "routine")),
  );
  if (call.outcome !== "ok") {
    const { word, tone } = outcomeOf(call);
    return <Badge tone={tone}>{word}</Badge>;
  }
  if (call.verdict === "approved") {
    return <Badge tone="attention">{call.origin === "server" ? "You answered" : "You allowed it"}</Badge>;
  }
  return (
    <span className="dim" title={visible(call.reason)}>
      {call.rule === null ? "Done" : isRoutine ? "Routine" : "By a rule"}
    </span>
  );
}
