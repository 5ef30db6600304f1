// Shows one activity entry: who asked, who decided, what was sent and how it ended.

import { ArrowLeftRight, History, MessageSquare, RotateCcw, Trash2 } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import { type Call, type CallKind, rpc } from "../../api";
import { Button } from "../../components/Button";
import { Confirm } from "../../components/Confirm";
import { CopyCard } from "../../components/CopyCard";
import { JsonView } from "../../components/json-view";
import { Notice, Pending } from "../../components/Notice";
import { QuotedName } from "../../components/QuotedName";
import { VisibleText } from "../../components/VisibleText";
import { Arguments } from "../../entities/call/Arguments";
import { CallOutcome } from "../../entities/call/CallOutcome";
import { CallChanges } from "../../entities/call/ChangedFiles";
import { ORIGINS, VERDICTS } from "../../entities/call/labels";
import { SaveCheckButton } from "../../entities/call/SaveCheck";
import { RuleDialog } from "../../entities/rule/RuleDialog";
import { RuleSummary } from "../../entities/rule/RuleSummary";
import { RiskBadge } from "../../entities/tool/RiskBadge";
import { formatTimestamp } from "../../lib/format";
import { openChat } from "../../state/chat/pane";
import { useCore } from "../../state/core";
import { openSession, openToolWith, openTraffic } from "../../state/navigation";
import { inFlight } from "../../state/reducer";
import { useReply } from "../../state/useReply";

const QUESTIONS: Partial<Record<CallKind, string>> = { sampling: "Model request", elicitation: "Question" };
const PAST_TENSES: Partial<Record<CallKind, string>> = {
  call: "Called",
  read: "Resource read",
  prompt: "Prompt fetched",
  undo: "Made",
};

/** Whether the entry is a question from a server. All other entries are requests to a server. */
export function isQuestion(call: Call): boolean {
  return call.kind in QUESTIONS;
}

export function titleOf(call: Call): string {
  return QUESTIONS[call.kind] ?? call.tool;
}

/** With `isInSession`, the entry was opened from its session and needs no link to it. */
export function CallRecord({ call, isInSession }: { call: Call; isInSession?: boolean }): ReactElement {
  const { reply: json, error, retry } = useReply("call_arguments", { id: call.id }, call.outcome);
  const answer = useReply("get_call", isQuestion(call) ? { id: call.id } : null, call.outcome).reply?.result;
  const isCall = call.kind === "call";
  return (
    <section className="stack" aria-label="Call">
      <header className="row activity-title">
        <div className="fill">
          <div className="tool-names">
            <h2>
              <VisibleText text={titleOf(call)} />
            </h2>
            <span className="dim">
              {isCall ? "on" : call.kind === "undo" ? "in" : "from"} <VisibleText text={call.server} />
            </span>
            {isCall && <RiskBadge risk={call.risk} />}
          </div>
          <p className="dim prose">
            {isQuestion(call) ? "Asked" : `${PAST_TENSES[call.kind]} by ${ORIGINS[call.origin]}`}
            {!isQuestion(call) && call.app !== null && ` “${call.app}”`}
            {isQuestion(call) && call.tool && (
              <>
                {" "}
                while running <QuotedName name={call.tool} />
              </>
            )}
            , {formatTimestamp(call.startedAt)}.
            {call.durationMs !== null &&
              !(isCall && (call.outcome === "ok" || call.outcome === "tool_error")) &&
              ` It took ${call.durationMs.toLocaleString("en")} ms.`}
          </p>
        </div>
        <Deletion call={call} />
      </header>
      <RelatedLinks call={call} session={isInSession ? null : call.session} json={json} />
      <Decision call={call} />
      {json === undefined ? (
        <Pending what="the arguments" error={error} retry={retry} />
      ) : call.kind === "read" || call.kind === "undo" ? null : !isQuestion(call) ? (
        <Arguments json={json} />
      ) : (
        <>
          <Message title="What it asked" json={json} />
          <Message title="What it was told" json={answer ?? null} />
        </>
      )}
      {!isQuestion(call) && <Ending call={call} />}
    </section>
  );
}

function Ending({ call }: { call: Call }): ReactElement {
  if (call.kind === "undo" && call.outcome === "ok") return <CallChanges call={call} opensFirst />;
  if (call.kind !== "call" && call.outcome === "ok") {
    return <Notice>It was passed on to the app. Wicket keeps no copy of what the server sent.</Notice>;
  }
  // When a headless gateway refuses a call, the error's hint holds the command that would allow it.
  const command = call.verdict === "refused" && call.error?.hint?.match(/^`(wicket rule allow .*)`/)?.[1];
  if (!command) return <CallOutcome call={call} />;
  return <CopyCard label="Command" heading="A headless gateway cannot ask. This would allow it:" text={command} />;
}

/** Shows links to the call's tool, session, chat and traffic. Each link appears only while its target exists. */
function RelatedLinks({ call, session, json }: { call: Call; session: number | null; json?: string }): ReactElement {
  const { id, kind, server, tool, chat, outcome } = call;
  const hasServer = useCore(({ servers }) => servers.some(({ name }) => name === server));
  const hasTool = useReply("get_tool", kind === "call" && hasServer ? { server, tool } : null).reply;
  const hasChat = useReply("get_chat", chat === null ? null : { chat }).reply;
  const filter = { server, call: id, text: "", kinds: [], direction: null, problemsOnly: false };
  const hasTraffic = useReply("traffic", hasServer ? { filter, limit: 1 } : null, outcome).reply?.matching;
  return (
    <div className="row activity-ways">
      {hasTool && json !== undefined && (
        <Button icon={RotateCcw} onPress={() => openToolWith(server, tool, json)}>
          Run again…
        </Button>
      )}
      {session !== null && (
        <Button icon={History} onPress={() => openSession(session)}>
          Its session
        </Button>
      )}
      <SaveCheckButton call={call} />
      {hasChat && (
        <Button icon={MessageSquare} onPress={() => openChat(chat)}>
          Its chat
        </Button>
      )}
      {Boolean(hasTraffic) && (
        <Button icon={ArrowLeftRight} onPress={() => openTraffic(server, id)}>
          Its traffic
        </Button>
      )}
    </div>
  );
}

function Deletion({ call }: { call: Call }): ReactElement {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button
        variant="quiet"
        icon={Trash2}
        aria-label="Delete this entry"
        isDisabled={inFlight(call)}
        onPress={() => setAsking(true)}
      />
      {asking && (
        <Confirm
          title="Delete this entry?"
          verb="Delete"
          onConfirm={() => rpc("delete_activity", { filter: { id: call.id } })}
          onClose={() => setAsking(false)}
        >
          Its arguments and its result are wiped from the record for good.
        </Confirm>
      )}
    </>
  );
}

function Decision({ call }: { call: Call }): ReactElement {
  const rule = useCore(({ rules }) => rules.find(({ id }) => id === call.rule));
  const [editing, setEditing] = useState(false);
  return (
    <section className="card" aria-label="Verdict">
      <p className="card-row prose">
        <span>
          {call.kind !== "undo" && <strong>{VERDICTS[call.verdict]}.</strong>}{" "}
          <VisibleText className="dim" text={call.reason} />
          {call.rule !== null && !rule && (
            <span className="dim"> Rule {call.rule} has since been revoked or run out.</span>
          )}
        </span>
      </p>
      {rule && (
        <div className="card-row activity-rule">
          <RuleSummary rule={rule} note={rule.createdAt > call.startedAt ? "Edited since this call." : undefined} />
          {!rule.broken && (
            <Button variant="quiet" onPress={() => setEditing(true)}>
              Edit rule
            </Button>
          )}
          {editing && <RuleDialog rule={rule} onClose={() => setEditing(false)} />}
        </div>
      )}
    </section>
  );
}

function Message({ title, json }: { title: string; json: string | null }): ReactNode {
  return (
    json !== null && (
      <div className="card">
        <h3 className="card-header">{title}</h3>
        <JsonView text={json} label={title} />
      </div>
    )
  );
}
