// Shows a result as its server's view, inside a border that names the server, with a switch to the plain result.

import { AppWindow, Maximize2, Minimize2 } from "lucide-react";
import { lazy, type ReactElement, type ReactNode, Suspense, useEffect, useState } from "react";
import type { ApiError, CallDetail } from "../../api";
import { Button } from "../../components/Button";
import { ErrorText, Notice, Spinner } from "../../components/Notice";
import { RadioGroup } from "../../components/RadioGroup";
import { VisibleText, visible } from "../../components/VisibleText";
import { useCore } from "../../state/core";
import { setFullView, useFullView } from "../../state/navigation";
import { send, showError } from "../../state/toasts";
import { useUnsaved } from "../../state/unsaved";
import { allowStart, isStopped } from "./freeze";
import { SitesButton, SitesQuestion, useSitesRevision } from "./Sites";
import { useOpenedView } from "./useOpenedView";
import type { Controls } from "./ViewFrame";

// The frame loads lazily, because the bridge and its schemas are large and most windows never show a view.
const ViewFrame = lazy(() => import("./ViewFrame"));

type Tab = "view" | "result";

/** `children` is the plain result. */
export function ViewCard({ detail, children }: { detail: CallDetail; children: ReactNode }): ReactElement {
  const { id, server } = detail.call;
  // This state lives outside the card, because a chat unmounts rows that scroll out of view.
  const [tab = "view", setTab] = useUnsaved<Tab>(`view-face:${id}`);
  const [failure, setFailure] = useState<ApiError>();
  const state = useCore(({ servers }) => servers.find(({ name }) => name === server)?.state.kind);
  // Opening the view wakes a server that is asleep, and the view stays open through that start.
  const [isWaking, setWaking] = useState(state === "asleep");
  if (isWaking && state !== "asleep" && state !== "starting") setWaking(false);
  const isUp = state === "ready" || isWaking;
  const isOn = tab === "view" && !failure;
  const view = useOpenedView(id, isOn && isUp, useSitesRevision(server), setFailure);
  const [choice, setChoice] = useState<{ view: string; isOnline: boolean }>();
  const isChosen = view && choice?.view === view.id;
  const isOnline = isChosen ? choice.isOnline : view?.isAccepted;
  const [controls, setControls] = useState<Controls>();
  const isFull = useFullView((full) => controls !== undefined && view !== undefined && full.view === view.id);
  function setFull(wanted: boolean): void {
    if (wanted || isFull) setFullView(wanted ? view?.id : undefined);
  }
  // Moving an iframe reloads it, so it expands in place and the rest of the page is hidden.
  useEffect(() => {
    if (!isFull) return;
    document.documentElement.setAttribute("data-full-view", "");
    return () => document.documentElement.removeAttribute("data-full-view");
  }, [isFull]);

  async function switchTo(next: Tab): Promise<void> {
    await controls?.leave();
    setTab(next);
    setFailure(undefined);
  }

  function body(): ReactNode {
    if (tab === "result") return children;
    if (failure && isStopped(failure)) {
      const start = () => allowStart(id).then(() => switchTo("view"), showError);
      return (
        <>
          <Notice tone="attention" actions={<Button onPress={start}>Start the view</Button>}>
            <strong>Wicket stopped this view.</strong>
            <ErrorText error={failure} />
          </Notice>
          {children}
        </>
      );
    }
    const starts = { off: () => send("start_server", { name: server }), asleep: () => setWaking(true) };
    const start = state === "off" || state === "asleep" ? starts[state] : undefined;
    const isComing = isUp || state === "starting" || state === "restarting";
    if (failure || !isComing) {
      return (
        <>
          <Unavailable server={server} failure={failure} onStart={start} retry={() => switchTo("view")} />
          {children}
        </>
      );
    }
    if (!view) return <Loading />;
    if (!view.isAccepted && !isChosen) {
      return <SitesQuestion view={view} onChoose={(isOnline) => setChoice({ view: view.id, isOnline })} />;
    }
    return (
      <Suspense fallback={<Loading />}>
        <ViewFrame
          key={view.id}
          view={view}
          detail={detail}
          isOnline={isOnline === true}
          isFull={isFull}
          onFull={setFull}
          onControls={setControls}
          onFailure={setFailure}
          onDone={() => switchTo("result")}
        />
      </Suspense>
    );
  }

  return (
    <section
      aria-label={`View from ${visible(server)}`}
      className="card view"
      data-full={isFull || undefined}
      onKeyDownCapture={({ key }) => key === "Escape" && setFull(false)}
    >
      <header className="card-header view-header">
        <AppWindow size={14} aria-hidden />
        <h3 className="truncate">
          View from <VisibleText text={server} />
        </h3>
        <div className="row push row-end">
          {view && view.sites.length > 0 && (view.isAccepted || isChosen) && (
            <SitesButton server={server} sites={view.sites} isOnline={isOnline === true} />
          )}
          {controls?.canGrow && (
            <Button
              variant="quiet"
              size="small"
              icon={isFull ? Minimize2 : Maximize2}
              aria-label={isFull ? undefined : "Full size"}
              onPress={() => setFull(!isFull)}
            >
              {isFull ? "Leave full size" : undefined}
            </Button>
          )}
          <RadioGroup<Tab>
            segmented
            aria-label="Show"
            options={[
              { id: "view", label: "View" },
              { id: "result", label: "Result" },
            ]}
            value={tab}
            onChange={switchTo}
          />
        </div>
      </header>
      {body()}
    </section>
  );
}

function Loading(): ReactElement {
  return (
    <p role="status" className="row dim view-loading">
      <Spinner />
      Loading the view…
    </p>
  );
}

type UnavailableProps = { server: string; failure?: ApiError; onStart?: () => void; retry: () => void };

function Unavailable({ server, failure, onStart, retry }: UnavailableProps): ReactElement {
  return failure ? (
    <Notice tone="attention" actions={<Button onPress={retry}>Try again</Button>}>
      <strong>The view could not be shown.</strong>
      <ErrorText error={failure} />
    </Notice>
  ) : (
    <Notice actions={onStart && <Button onPress={onStart}>Start</Button>}>
      The view needs <VisibleText text={server} />, which is not running.
    </Notice>
  );
}
