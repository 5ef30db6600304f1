// Shows what the last edit to a watched server changed, and repeats the author's last call.

import { type ReactElement, useEffect, useState } from "react";
import { type Call, rpc, type ServerView, type SourceEdit } from "../../api";
import { Button } from "../../components/Button";
import { ErrorText, Notice } from "../../components/Notice";
import { VisibleText, visible } from "../../components/VisibleText";
import { ToolDifference } from "../../entities/tool/ToolDifference";
import { formatClock } from "../../lib/format";
import { useCore } from "../../state/core";
import { chooseTool, openServer, openToolWith } from "../../state/navigation";
import { inFlight } from "../../state/reducer";
import { showError } from "../../state/toasts";
import { useReply } from "../../state/useReply";

/** The form keeps what has been typed since, unless the arguments no longer fit the tool. */
async function repeat({ id, server, tool }: Call): Promise<void> {
  const sent = await rpc("call_arguments", { id });
  chooseTool(server, tool);
  openServer(server);
  const start = await rpc("run_tool", { request: { server, tool, arguments: sent, sendAnyway: false } });
  if (start.kind !== "invalid") return;
  openToolWith(server, tool, sent);
  const hint = start.errors.map(({ path, message }) => `${path} ${message}`.trim()).join(" ");
  throw { code: "invalid", message: `The last arguments no longer fit ${tool}.`, hint };
}

function summarize({ changed, removed }: SourceEdit): string {
  const added = changed.filter(({ before }) => before === null).length;
  const counts = Object.entries({ changed: changed.length - added, new: added, removed: removed.length });
  const news = counts.filter(([, count]) => count > 0).map(([word, count]) => `${count} ${word}`);
  return news.length > 0 ? `Tools: ${news.join(", ")}.` : "Its tools are the same.";
}

export function WatchBar({ server }: { server: ServerView }): ReactElement {
  const { name, state } = server;
  const { reply: watch, error } = useReply("source_watch", { server: name }, server);
  const changedAt = useCore((core) => core.activityChangedAt);
  const filter = { server: name, origin: "person", kind: "call" } as const;
  const last = useReply("activity", { before: null, limit: 1, filter }, changedAt).reply?.[0];
  const isBusy = useCore(({ calls }) =>
    calls.some((it) => it.server === name && it.origin === "person" && inFlight(it)),
  );
  useEffect(() => {
    function repeatOnF5(event: KeyboardEvent): void {
      if (event.key !== "F5") return;
      event.preventDefault();
      if (last && !isBusy && !event.repeat && !document.querySelector(".scrim")) repeat(last).catch(showError);
    }
    window.addEventListener("keydown", repeatOnF5);
    return () => window.removeEventListener("keydown", repeatOnF5);
  }, [last, isBusy]);

  const [isOpen, setOpen] = useState(false);
  const edit = watch?.lastEdit;
  const difference = state.kind === "ready" && edit && edit.changed.length + edit.removed.length > 0 ? edit : undefined;
  const actions = (
    <>
      {difference && (
        <Button aria-expanded={isOpen} onPress={() => setOpen(!isOpen)}>
          {isOpen ? "Hide difference" : "Show difference"}
        </Button>
      )}
      {last && (
        <Button shortcut="F5" isPending={isBusy} onPress={() => repeat(last).catch(showError)}>
          Run {visible(last.tool)} again
        </Button>
      )}
    </>
  );
  return (
    <section className="banner changes-banner" aria-label="Restart on edit">
      <Notice tone={error ? "attention" : "neutral"} busy={state.kind === "starting"} actions={actions}>
        {error ? (
          <ErrorText error={error} />
        ) : edit ? (
          <>
            Restarted at {formatClock(edit.at)} for <VisibleText className="mono" text={edit.file} />.{" "}
            {state.kind === "ready" && <strong>{summarize(edit)}</strong>}
          </>
        ) : (
          <>
            Restarts when you save in <VisibleText className="mono" text={watch?.places.join(", ") ?? "its files"} />.
          </>
        )}
      </Notice>
      {isOpen && difference && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
        <div className="stack edit-differences" tabIndex={0}>
          {difference.changed.map((change) => (
            <ToolDifference
              key={change.tool}
              change={change}
              heading={<VisibleText className="mono" text={change.tool} />}
            />
          ))}
          {difference.removed.length > 0 && (
            <p>
              Removed: <VisibleText className="mono" text={difference.removed.join(", ")} />
            </p>
          )}
        </div>
      )}
    </section>
  );
}
