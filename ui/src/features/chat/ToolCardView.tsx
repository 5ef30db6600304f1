// Shows a model's tool call as a card, which expands to its arguments, the reason it ran and its result.

import { Ban, Check, ChevronRight, CircleAlert, Clock } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { Button as AriaButton } from "react-aria-components";
import type { Call, ToolCard } from "../../api";
import type { Tone } from "../../components/Badge";
import { JsonView } from "../../components/json-view";
import { Spinner } from "../../components/Notice";
import { VisibleText, visible } from "../../components/VisibleText";
import { Arguments } from "../../entities/call/Arguments";
import { CallOutcome, hasView } from "../../entities/call/CallOutcome";
import { ChangeSummary } from "../../entities/call/ChangeSummary";
import { outcomeOf } from "../../entities/call/labels";
import { useQuestionOf } from "../../entities/call/useQuestionOf";
import { RiskBadge } from "../../entities/tool/RiskBadge";
import { formatDuration } from "../../lib/format";
import { useCore } from "../../state/core";
import { inFlight } from "../../state/reducer";
import { useReply } from "../../state/useReply";

type Folding = { card: ToolCard; open: boolean | undefined; onFold: (open: boolean) => void };

/** While arguments are still streaming, only this many of their last characters are shown. */
const UNFINISHED_SHOWN = 2000;
const NO_ARGUMENTS = /^[\s{}]*$/;

export function ToolCardView({ abandoned, ...folding }: Folding & { abandoned: boolean }): ReactElement {
  const { state, arguments: json } = folding.card;
  if (state.kind === "call") return <CallCard {...folding} stored={state.call} shortened={state.shortened} />;
  if (state.kind === "pending") {
    return (
      <Frame
        {...folding}
        mark={abandoned ? <Ban size={14} /> : <Spinner />}
        status={abandoned ? "Not run" : "Preparing"}
      >
        <pre className="prose call-body">
          <VisibleText text={json.length > UNFINISHED_SHOWN ? `…${json.slice(-UNFINISHED_SHOWN)}` : json || "…"} />
        </pre>
      </Frame>
    );
  }
  return (
    <Frame
      {...folding}
      mark={state.isError ? <Ban size={14} /> : <Check size={14} />}
      tone={state.isError ? "neutral" : "accent"}
      status={state.isError ? "Not run" : "built in"}
    >
      <JsonView text={json || "{}"} label="Arguments" />
      <p className="tool-card-note">Wicket told the model:</p>
      <JsonView text={state.text} label="Wicket's answer" />
    </Frame>
  );
}

function CallCard({ stored, shortened, ...folding }: Folding & { stored: Call; shortened: boolean }): ReactElement {
  const call = useCore(
    ({ calls }) => ((inFlight(stored) || stored.changes) && calls.find(({ id }) => id === stored.id)) || stored,
  );
  const forThisChat = useCore(({ rules }) => rules.some(({ id, chat }) => id === call.rule && chat !== null));
  const asking = useQuestionOf(call) !== undefined || call.outcome === "waiting";
  const sent = useReply("call_arguments", call.edited && folding.open ? { id: call.id } : null).reply;
  const json = sent ?? folding.card.arguments;
  const { word, tone } = outcomeOf(call);
  const why = call.verdict === "approved" ? "you allowed" : forThisChat ? "for this chat" : "by rule";
  const done = call.changes ? (
    <ChangeSummary changes={call.changes} />
  ) : call.durationMs === null ? (
    why
  ) : (
    `${why} · ${formatDuration(call.durationMs)}`
  );
  const marks = { accent: Check, neutral: Ban, attention: CircleAlert, danger: CircleAlert };
  const Mark = asking ? Clock : marks[tone];
  return (
    <>
      <Frame
        {...folding}
        open={asking || (folding.open ?? (call.outcome === "running" && call.progress !== null))}
        mark={inFlight(call) && !asking ? <Spinner /> : <Mark size={14} />}
        tone={asking ? "attention" : tone}
        asking={asking}
        status={asking ? <RiskBadge risk={call.risk} /> : call.outcome === "ok" ? done : word}
      >
        {!NO_ARGUMENTS.test(json) && <Arguments json={json} />}
        {!asking && !call.error && (
          <p className="tool-card-note">
            <VisibleText text={call.reason} />
            {shortened && " The model got the start of this result, and can ask for more."}
          </p>
        )}
        {!hasView(call) && <CallOutcome key={call.id} call={call} />}
      </Frame>
      {hasView(call) && <CallOutcome key={call.id} call={call} withView />}
    </>
  );
}

type FrameProps = Folding & { mark: ReactNode; status: ReactNode; tone?: Tone; asking?: boolean; children: ReactNode };

function Frame({ card, open = false, onFold, mark, status, tone, asking, children }: FrameProps): ReactElement {
  const name = card.server === null ? card.tool : `${card.server} · ${card.tool}`;
  return (
    <section aria-label={visible(name)} className="card tool-card" data-tone={tone} data-asking={asking || undefined}>
      <AriaButton className="row tool-card-line" data-fold aria-expanded={open} onPress={() => onFold(!open)}>
        <span className="tool-card-mark" aria-hidden>
          {mark}
        </span>
        <VisibleText className="mono truncate" text={name} /> <span className="push tool-card-status">{status}</span>
        {!asking && <ChevronRight size={13} className="dim fold-mark" aria-hidden />}
      </AriaButton>
      {open && <div className="tool-card-body">{children}</div>}
    </section>
  );
}
