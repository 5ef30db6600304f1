// Shows what the running turn is doing, or how the last turn ended and what the user can do next.

import { type ReactElement, type ReactNode, useEffect, useState } from "react";
import type { Chat, Message, Problem } from "../../api";
import { Button } from "../../components/Button";
import { ErrorText, Notice, Spinner } from "../../components/Notice";
import { VisibleText } from "../../components/VisibleText";
import { ModelPicker } from "../../entities/provider/ModelPicker";
import { splitModel } from "../../entities/provider/modelName";
import { ProviderDialog } from "../../entities/provider/ProviderDialog";
import { pluralize } from "../../lib/format";
import { turnOf } from "../../state/chatReducer";
import { useCore } from "../../state/core";
import { send } from "../../state/toasts";
import { formatTokens } from "./tokenCount";

export function TurnStatus({ chat, last }: { chat: Chat; last?: Message }): ReactElement {
  const phase = useCore((core) => turnOf(core.chat, chat.id)?.phase);
  const { input, output } = chat.usage;
  return (
    <div className="stack turn-status">
      {!phase ? (
        <Ended chat={chat} />
      ) : phase.kind === "waiting" ? (
        <Notice tone="attention" busy>
          <VisibleText text={phase.problem.message} />
          <Countdown until={phase.retryAt} />
        </Notice>
      ) : (
        phase.kind !== "calling" && (
          <p role="status" className="row dim">
            <Spinner />
            {phase.kind === "preparing" && "Getting ready…"}
            {phase.kind === "summarising" && "Summarising earlier messages…"}
            {phase.kind === "answering" && last?.state !== "streaming" && "Waiting for the model…"}
          </p>
        )
      )}
      {chat.notices.map((notice) => (
        <VisibleText key={notice} className="prose field-description" text={notice} />
      ))}
      {!phase && input > (last?.usage?.input ?? 0) && (
        <p className="field-description chat-usage">
          Whole chat: {formatTokens(input)} in · {formatTokens(output)} out
        </p>
      )}
    </div>
  );
}

function Countdown({ until }: { until: number }): ReactElement {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 500);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(1, Math.ceil((until - now) / 1000));
  return (
    <p className="dim" aria-live="off">
      Wicket asks again in {pluralize(seconds, "second")}.
    </p>
  );
}

function Ended({ chat }: { chat: Chat }): ReactNode {
  const { id, ending } = chat;
  switch (ending?.kind) {
    case undefined:
      return <Notice busy>Another Wicket process is answering in this chat.</Notice>;
    case "answered":
      return null;
    case "stopped":
      return (
        <Notice actions={<Button onPress={() => send("retry_turn", { chat: id })}>Retry</Button>}>Stopped.</Notice>
      );
    case "step_limit":
      return (
        <Notice
          tone="attention"
          actions={<Button onPress={() => send("continue_turn", { chat: id })}>Continue</Button>}
        >
          The model has taken {pluralize(ending.steps, "step")} and wants to go on. Continue?
        </Notice>
      );
    case "failed":
      return <Failure chat={chat} problem={ending.problem} />;
  }
}

function Failure({ chat: { id, model }, problem }: { chat: Chat; problem: Problem }): ReactElement {
  const provider = useCore((core) => core.chat.providers.find(({ name }) => name === splitModel(model).provider));
  const [editing, setEditing] = useState(false);
  return (
    <Notice tone="danger">
      <ErrorText error={{ code: "other", message: problem.message, hint: problem.hint }} />
      <div className="row ways-on">
        {(problem.kind === "key" || problem.kind === "unreachable") && provider && (
          <Button onPress={() => setEditing(true)}>Edit the provider</Button>
        )}
        {(problem.kind === "model" || problem.kind === "context_full") && (
          <ModelPicker value={model} onChange={(model) => send("set_chat_model", { chat: id, model })} />
        )}
        <Button onPress={() => send("retry_turn", { chat: id })}>Retry</Button>
      </div>
      {editing && <ProviderDialog provider={provider} onClose={() => setEditing(false)} />}
    </Notice>
  );
}
