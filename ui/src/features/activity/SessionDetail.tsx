// Shows one session: how it stands, what it waits for, and what it has done.

import { ArrowLeft, Ellipsis, Pause, Play } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import { Menu, MenuItem, MenuTrigger, Popover } from "react-aria-components";
import { type OpenCall, rpc, type SessionSummary } from "../../api";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { Confirm } from "../../components/Confirm";
import { ErrorNotice, Notice } from "../../components/Notice";
import { VisibleText } from "../../components/VisibleText";
import { ChangedFiles } from "../../entities/call/ChangedFiles";
import { UndoAll } from "../../entities/call/UndoDialogs";
import { useChanges } from "../../entities/call/useChanges";
import { useQuestionOf } from "../../entities/call/useQuestionOf";
import { isPaused, stateOf, titleOfSession } from "../../entities/session/labels";
import { formatDay, formatMinute, pluralize } from "../../lib/format";
import { openChat } from "../../state/chat/pane";
import { openProject } from "../../state/navigation";
import { openQuestion } from "../../state/questionQueue";
import { useAction } from "../../state/useAction";
import { CallRecord } from "./CallRecord";
import { SessionCalls } from "./SessionCalls";
import { useHistory } from "./useHistory";

type Props = { session: SessionSummary; query: string; onChanged: () => void };

const ENDINGS: Record<SessionSummary["kind"], string> = {
  app: "Its servers stop, and its calls are refused until the app connects again.",
  script: "Its servers stop and lose their state. The next call with this name begins a new session.",
  chat: "The servers that run for it stop and lose their state. The chat itself stays, and can go on.",
  person: "The servers that run for it stop and lose their state.",
};

function summaryOf({ now, startedAt, lastCallAt, calls, allowed, approved, denied, refused }: SessionSummary): string {
  const at = (time: number, day: string): string =>
    formatDay(time) === day ? formatMinute(time) : `${formatDay(time)}, ${formatMinute(time)}`;
  const start = at(startedAt, "Today");
  const end = at(lastCallAt ?? startedAt, formatDay(startedAt));
  const verdicts = [
    allowed > 0 && `${allowed.toLocaleString("en")} without asking`,
    approved > 0 && `${approved} that you allowed`,
    denied > 0 && `${denied} that you denied`,
    refused > 0 && `${refused} refused`,
  ].filter(Boolean);
  const time = now ? `Since ${start}` : end === formatMinute(startedAt) ? start : `${start} to ${end}`;
  return `${time} · ${pluralize(calls, "call")}${verdicts.length > 0 ? `: ${verdicts.join(", ")}` : ""}`;
}

const NAMED_HOSTS = 5;

function reachedBy({ hosts }: SessionSummary): string {
  if (hosts.length === 0) return "";
  const more = hosts.length > NAMED_HOSTS ? ` and ${hosts.length - NAMED_HOSTS} more` : "";
  return ` · reached ${hosts.slice(0, NAMED_HOSTS).join(", ")}${more}`;
}

export function SessionDetail({ session, query, onChanged }: Props): ReactElement {
  const { id, openCall } = session;
  const [filter, setFilter] = useState({ session: id, query });
  if (filter.query !== query) setFilter({ session: id, query });
  const history = useHistory(filter);
  const [openedId, setOpenedId] = useState<number>();
  const [lastOpenedId, setLastOpenedId] = useState<number>();
  const opened = history.calls?.find((call) => call.id === openedId);
  const { busy, error, run } = useAction();
  const changes = useChanges({ session: id });
  const state = stateOf(session);
  const paused = isPaused(session);

  if (opened) {
    return (
      <>
        <div className="row">
          <Button autoFocus variant="link" icon={ArrowLeft} onPress={() => setOpenedId(undefined)}>
            Back to the session
          </Button>
        </div>
        <CallRecord call={opened} isInSession />
      </>
    );
  }
  return (
    <section className="stack" aria-label="Session">
      <header className="session-header">
        <div className="row">
          <h2>
            <VisibleText text={titleOfSession(session)} />
          </h2>
          {state && <Badge tone={state.tone}>{state.word}</Badge>}
          <div className="row push row-end">
            {session.canGoOn && (
              <Button
                singleClick
                variant={paused ? "primary" : "plain"}
                icon={paused ? Play : Pause}
                isPending={busy}
                onPress={() => run(() => rpc("pause_session", { id, paused: !paused }).then(onChanged))}
              >
                {paused ? "Resume" : "Pause"}
              </Button>
            )}
            <UndoAll changes={changes} />
            <More session={session} onChanged={onChanged} />
          </div>
        </div>
        <p className="dim prose">{summaryOf(session) + reachedBy(session)}</p>
      </header>
      <ErrorNotice error={error} />
      {paused ? (
        <Notice tone="attention">
          Its next calls wait until you resume it.
          {session.kind === "app" && " The app's own tools, such as its shell, do not pass Wicket and still run."}
        </Notice>
      ) : (
        openCall && <Waiting call={openCall} />
      )}
      {(session.changes || session.kind === "app") && (
        <ChangedFiles changes={changes} isByApp={session.kind === "app"} opensFirst />
      )}
      <SessionCalls
        history={history}
        isSearched={query !== ""}
        focusOn={lastOpenedId}
        onOpen={(call) => {
          setOpenedId(call);
          setLastOpenedId(call);
        }}
      />
    </section>
  );
}

function Waiting({ call }: { call: OpenCall }): ReactNode {
  const question = useQuestionOf(call);
  if (call.outcome !== "waiting" && !question) return null;
  return (
    <Notice tone="attention" actions={question && <Button onPress={() => openQuestion(question.id)}>Review</Button>}>
      <VisibleText className="mono" text={`${call.server} · ${call.tool}`} /> waits for{" "}
      {question ? "your answer." : "an answer where it was asked."}
    </Notice>
  );
}

function More({ session, onChanged }: Omit<Props, "query">): ReactElement {
  const { id, kind, chat, name, now, projectId, canGoOn, endedAt, calls } = session;
  const [dialog, setDialog] = useState<"end" | "delete">();
  const close = (): void => setDialog(undefined);
  const holdsServers = canGoOn && endedAt === null && (now || projectId !== null);
  return (
    <>
      <MenuTrigger>
        <Button icon={Ellipsis} aria-label="More for this session" />
        <Popover className="popover" placement="bottom end" offset={4}>
          <Menu className="session-menu">
            {chat !== null && name !== null && (
              <MenuItem className="popover-item" onAction={() => openChat(chat)}>
                Open the chat
              </MenuItem>
            )}
            {projectId !== null && (
              <MenuItem className="popover-item" onAction={() => openProject(projectId)}>
                Open the project
              </MenuItem>
            )}
            {holdsServers && (
              <MenuItem className="popover-item" onAction={() => setDialog("end")}>
                End the session…
              </MenuItem>
            )}
            {calls > 0 && (
              <MenuItem className="popover-item session-stopped" onAction={() => setDialog("delete")}>
                Delete its activity…
              </MenuItem>
            )}
          </Menu>
        </Popover>
      </MenuTrigger>
      {dialog === "end" && (
        <Confirm
          title="End this session?"
          verb="End it"
          keep="Let it go on"
          onConfirm={() => rpc("end_session", { id }).then(onChanged)}
          onClose={close}
        >
          {ENDINGS[kind]}
        </Confirm>
      )}
      {dialog === "delete" && (
        <Confirm
          title={`Delete ${pluralize(calls, "call")} of this session?`}
          verb="Delete"
          keep="Keep them"
          onConfirm={() => rpc("delete_activity", { filter: { session: id } }).then(onChanged)}
          onClose={close}
        >
          Their arguments and results are wiped from the record for good, and their changes can no longer be undone.
        </Confirm>
      )}
    </>
  );
}
