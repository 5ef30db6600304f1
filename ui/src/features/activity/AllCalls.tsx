// Shows the list of all recorded calls and server questions, beside the chosen entry.

import { History as HistoryIcon, SearchX } from "lucide-react";
import { type ReactElement, useEffect, useState } from "react";
import { createPortal } from "react-dom";
import type { ActivityFilter, Call } from "../../api";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { Empty, ErrorNotice, Pending } from "../../components/Notice";
import { Column } from "../../components/Page";
import { Pane } from "../../components/Pane";
import { SearchBox } from "../../components/SearchBox";
import { type Rows, VirtualListBox } from "../../components/VirtualListBox";
import { VisibleText } from "../../components/VisibleText";
import { ChangeSummary } from "../../entities/call/ChangeSummary";
import { ORIGINS, outcomeOf } from "../../entities/call/labels";
import { formatTimestamp } from "../../lib/format";
import { useUnsaved } from "../../state/unsaved";
import { BulkActions } from "./BulkActions";
import { CallRecord, isQuestion, titleOf } from "./CallRecord";
import { Filters, isNarrowed } from "./Filters";
import { useHistory } from "./useHistory";

const EVERYTHING: ActivityFilter = {};

/** `actionsIn` is the place in the page's header for the actions on the whole list. */
export function AllCalls({ actionsIn }: { actionsIn: HTMLElement | null }): ReactElement {
  const [filter = EVERYTHING, setFilter] = useUnsaved<ActivityFilter>("activity:filter");
  const { calls, error, retry, readOlder } = useHistory(filter);
  const [chosenId, setChosenId] = useState<number>();
  const items = calls ?? [];
  const chosen = items.findIndex((call) => call.id === chosenId);
  const call = items[chosen];
  const fallback = call ? undefined : items[0]?.id;
  useEffect(() => {
    if (fallback !== undefined) setChosenId(fallback);
  }, [fallback]);

  const choose = (call: Call): void => setChosenId(call.id);
  const rows: Rows<Call> = { id: "calls", items, chosen, onChoose: choose, onOpen: choose };
  // The search box stays on screen after a search, even while a filter that matched nothing is being cleared.
  const [searched, setSearched] = useState(false);
  function narrow(filter: ActivityFilter): void {
    setSearched(true);
    setFilter(filter);
  }
  const none = (
    <Empty icon={HistoryIcon} title="No calls yet">
      Run a tool, here or with <code>wicket call</code>. Every call is recorded before it is sent.
    </Empty>
  );

  return (
    <>
      {actionsIn &&
        items.length > 0 &&
        createPortal(<BulkActions filter={filter} onDeleted={() => setFilter(undefined)} />, actionsIn)}
      {!calls ? (
        <Pending what="the calls" error={error} retry={retry} />
      ) : calls.length === 0 && !searched && !isNarrowed(filter) ? (
        none
      ) : (
        <>
          <Filters filter={filter} onChange={narrow} />
          <div className="split">
            <Pane name="call list" initial={288} min={220} max={560} className="activity-list">
              {(collapseButton) => (
                <>
                  <div className="row activity-heading">
                    <SearchBox
                      label="Search activity"
                      placeholder="Search tools and arguments"
                      value={filter.query ?? ""}
                      onChange={(query) => narrow({ ...filter, query })}
                      rows={rows}
                    />
                    {collapseButton}
                  </div>
                  <VirtualListBox rows={rows} label="Calls" rowHeight={46} onEnd={readOlder}>
                    {(call) => <CallRow call={call} />}
                  </VirtualListBox>
                </>
              )}
            </Pane>
            <Column key={chosenId}>
              <ErrorNotice error={error} onRetry={retry} />
              {call && <CallRecord call={call} />}
              {calls.length === 0 &&
                (isNarrowed(filter) ? (
                  <Empty
                    icon={SearchX}
                    title="Nothing matches"
                    actions={<Button onPress={() => narrow(EVERYTHING)}>Clear the filters</Button>}
                  >
                    Try fewer words, or other filters.
                  </Empty>
                ) : (
                  none
                ))}
            </Column>
          </div>
        </>
      )}
    </>
  );
}

function CallRow({ call }: { call: Call }): ReactElement {
  const { word, tone } = outcomeOf(call);
  const about = [
    call.server,
    isQuestion(call) ? call.tool : (call.app ?? ORIGINS[call.origin]),
    (call.kind === "read" || call.kind === "prompt") && call.kind,
    call.verdict === "allowed" && call.rule !== null && `rule ${call.rule}`,
  ];
  return (
    <>
      <div className="row">
        <VisibleText className={isQuestion(call) ? "truncate" : "mono truncate"} text={titleOf(call)} />
        <span className="row push row-end">
          <ChangeSummary changes={call.changes} />
          <Badge tone={tone}>{word}</Badge>
        </span>
      </div>
      <div className="row">
        <VisibleText className="row-detail truncate" text={about.filter(Boolean).join(" · ")} />
        <time className="row-detail push row-end">{formatTimestamp(call.startedAt)}</time>
      </div>
    </>
  );
}
