// The record of calls beside the chosen one.

import { History as HistoryIcon } from "lucide-react";
import { type ReactElement, useCallback, useEffect, useMemo, useState } from "react";
import { type Call, rpc } from "../../api";
import { Badge } from "../../components/Badge";
import { moment } from "../../components/format";
import { Empty, ErrorNotice, Pending } from "../../components/Notice";
import { Column, Page } from "../../components/Page";
import { Pane } from "../../components/Pane";
import { type Rows, VirtualListBox } from "../../components/VirtualListBox";
import { VisibleText, visible } from "../../components/VisibleText";
import { useCore } from "../../state/core";
import { useReply } from "../../state/requests";
import { report } from "../../state/toasts";
import { Arguments } from "../calls/Arguments";
import { CallOutcome } from "../calls/CallOutcome";
import { ORIGINS, outcomeOf, VERDICTS } from "../calls/words";
import { RiskBadge } from "../tools/RiskBadge";
import { type History, PAGE_SIZE, withNewest, withOlder } from "./history";
import "./activity.css";

export function ActivityPage(): ReactElement {
  const changedAt = useCore((core) => core.activityChangedAt);
  const live = useCore((core) => core.calls);
  const {
    reply: newest,
    error,
    retry,
  } = useReply("activity", { before: null, limit: PAGE_SIZE, filter: null }, changedAt);
  const [history, setHistory] = useState<History>();
  const [chosenId, setChosenId] = useState<number>();

  useEffect(() => {
    if (!newest) return;
    setHistory((history) => withNewest(history, newest));
    setChosenId((id) => id ?? newest[0]?.id);
  }, [newest]);

  const before = history?.complete ? undefined : history?.calls.at(-1)?.id;
  const readOlder = useCallback(() => {
    if (before === undefined) return;
    rpc("activity", { before, limit: PAGE_SIZE, filter: null }).then(
      (page) => setHistory((history) => history && withOlder(history, before, page)),
      report,
    );
  }, [before]);

  const calls = useMemo(() => {
    const liveById = new Map(live.map((call) => [call.id, call]));
    return history?.calls.map((call) => liveById.get(call.id) ?? call) ?? [];
  }, [history, live]);
  const choose = (call: Call): void => setChosenId(call.id);
  const chosen = calls.findIndex((call) => call.id === chosenId);
  const rows: Rows<Call> = { id: "calls", items: calls, chosen, onChoose: choose, onOpen: choose };
  const call = calls[chosen];

  return (
    <Page title="Activity">
      {!history ? (
        <Pending what="the calls" error={error} retry={retry} />
      ) : calls.length === 0 ? (
        <Empty icon={HistoryIcon} title="No calls yet">
          Run a tool, here or with <code>wicket call</code>. Every call is recorded before it is sent.
        </Empty>
      ) : (
        <div className="split">
          <Pane name="call list" initial={320} min={220} max={560}>
            {(collapseButton) => (
              <>
                <div className="row activity-heading">
                  <span className="dim fill">Newest first</span>
                  {collapseButton}
                </div>
                <VirtualListBox rows={rows} label="Calls" rowHeight={46} nameOf={nameOf} onEnd={readOlder}>
                  {(call) => <CallRow call={call} />}
                </VirtualListBox>
              </>
            )}
          </Pane>
          <Column key={chosenId}>
            <ErrorNotice error={error} onRetry={retry} />
            {call && <CallRecord call={call} />}
          </Column>
        </div>
      )}
    </Page>
  );
}

function nameOf(call: Call): string {
  return visible(`${call.tool} on ${call.server}, ${outcomeOf(call).word}`);
}

function CallRow({ call }: { call: Call }): ReactElement {
  const { word, tone } = outcomeOf(call);
  return (
    <>
      <div className="row">
        <VisibleText className="mono truncate" text={call.tool} />
        <span className="row push row-end">
          <Badge tone={tone}>{word}</Badge>
        </span>
      </div>
      <div className="row">
        <VisibleText className="row-detail truncate" text={`${call.server} · ${ORIGINS[call.origin]}`} />
        <time className="row-detail push row-end">{moment(call.startedAt)}</time>
      </div>
    </>
  );
}

function CallRecord({ call }: { call: Call }): ReactElement {
  const { reply, error, retry } = useReply("get_call", { id: call.id });
  return (
    <section className="stack" aria-label="Call">
      <header>
        <div className="tool-names">
          <h2>
            <VisibleText text={call.tool} />
          </h2>
          <span className="dim">
            on <VisibleText text={call.server} />
          </span>
          <RiskBadge risk={call.risk} />
        </div>
        <p className="dim prose">
          Called by {ORIGINS[call.origin]}, {moment(call.startedAt)}.
        </p>
      </header>
      <p className="prose">
        <strong>{VERDICTS[call.verdict]}.</strong> <VisibleText className="dim" text={call.reason} />
      </p>
      {reply ? <Arguments json={reply.arguments} /> : <Pending what="the arguments" error={error} retry={retry} />}
      <CallOutcome call={call} />
    </section>
  );
}
