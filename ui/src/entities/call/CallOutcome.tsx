// Shows a call's status while it waits or runs, and then its result or error.

import { type ReactElement, useEffect, useMemo, useRef, useState } from "react";
import type { Call } from "../../api";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { ErrorText, Notice, Pending, Spinner } from "../../components/Notice";
import { ResultCard, useOpened } from "../../components/result";
import { visible } from "../../components/VisibleText";
import { useCore } from "../../state/core";
import { openQuestion } from "../../state/questionQueue";
import { inFlight } from "../../state/reducer";
import { send } from "../../state/toasts";
import { useReply } from "../../state/useReply";
import { ViewCard } from "../view/ViewCard";
import { CallChanges } from "./ChangedFiles";
import { ErrorLines } from "./ErrorLines";
import { outcomeOf } from "./labels";
import { ProgressMeter } from "./ProgressMeter";
import { resultHandlers } from "./resultHandlers";
import { useQuestionOf } from "./useQuestionOf";

/** A call that is at most this old when it first renders counts as started from the current page. */
const FRESH_MS = 5000;

/** With `withView`, the result is shown in the server's view if the call has one. */
type Props = { call: Call; reveal?: boolean; withView?: boolean };

export const hasView = (call: Call): boolean => call.view !== null && call.outcome === "ok";

/**
 * With `reveal`, the outcome scrolls into view when a fresh call ends. Give this component the call's id as its key.
 */
export function CallOutcome({ call, reveal, withView }: Props): ReactElement {
  const answered = call.outcome === "ok" || call.outcome === "tool_error";
  const { id } = call;
  const opening = useOpened(useMemo(() => (answered ? ({ kind: "call", id } as const) : undefined), [answered, id]));
  const { opened } = opening;
  // A view receives the result decoded, which takes too much memory for a result with millions of values.
  const showsView = withView && hasView(call) && opened?.overview.isDecodable;
  const detail = useReply("get_call", showsView ? { id } : null);
  const { error, retry } = showsView ? detail : opening;
  const isLoaded = (showsView ? detail.reply : opened) !== undefined;
  const [fresh] = useState(() => inFlight(call) || Date.now() - call.startedAt < FRESH_MS);
  const top = useRef<HTMLDivElement>(null);
  const drawn = answered ? isLoaded : call.outcome;
  useEffect(() => {
    if (reveal && fresh && drawn) top.current?.scrollIntoView({ block: "nearest" });
  }, [reveal, fresh, drawn]);

  const plain = opened && <ResultCard opened={opened} call={call} {...resultHandlers(call.server)} />;
  return (
    <section aria-label="Outcome" className="outcome">
      <div ref={top} className="outcome-top" />
      {call.outputProblems.length > 0 && (
        <Notice tone="attention">
          <strong>This result breaks the tool's outputSchema.</strong>
          <ErrorLines errors={call.outputProblems} />
        </Notice>
      )}
      {answered && call.error && (
        <Notice tone="attention">
          <ErrorText error={call.error} />
        </Notice>
      )}
      {!answered ? (
        <Status call={call} />
      ) : !isLoaded ? (
        <Pending what="the result" error={error} retry={retry} />
      ) : detail.reply ? (
        <ViewCard detail={detail.reply}>{plain}</ViewCard>
      ) : (
        plain
      )}
      {call.changes && (!answered || isLoaded || error) && (
        <CallChanges call={call} opensFirst={opened?.overview.reading?.reading.kind !== "patch"} />
      )}
    </section>
  );
}

/** Returns the session's id while it is paused. */
function usePausedSession(id: number | null): number | undefined {
  const changedAt = useCore((core) => core.activityChangedAt);
  const session = useReply("list_sessions", id === null ? null : { filter: { id }, limit: 1 }, changedAt).reply?.[0];
  return session?.paused ? session.id : undefined;
}

function Status({ call }: { call: Call }): ReactElement {
  const ours = useCore(({ calls }) => calls.some(({ id }) => id === call.id));
  const asking = useQuestionOf(call);
  const paused = usePausedSession(call.outcome === "waiting" && !asking ? call.session : null);
  const { word, tone } = asking ? ({ word: "Waiting for you", tone: "attention" } as const) : outcomeOf(call);
  return (
    <div className={`card call-status call-${tone}`}>
      <div className="card-header">
        {call.outcome === "running" && !asking && <Spinner />}
        <strong role="status">{paused === undefined ? word : "Its session is paused"}</strong>
        {call.task !== null && <Badge title={`The server runs it as task ${visible(call.task)}.`}>Task</Badge>}
        {inFlight(call) && ours && (
          <div className="row push">
            <Button variant="quiet" onPress={() => send("cancel_call", { id: call.id })}>
              Cancel
            </Button>
            {asking && <Button onPress={() => openQuestion(asking.id)}>Review</Button>}
            {paused !== undefined && (
              <Button onPress={() => send("pause_session", { id: paused, paused: false })}>Resume</Button>
            )}
          </div>
        )}
      </div>
      {call.error && (
        <div className="call-body">
          <ErrorText error={call.error} />
        </div>
      )}
      {call.outcome === "running" && call.progress && <ProgressMeter {...call.progress} />}
    </div>
  );
}
