// Shows a server's Instances tab: each process or connection, whom it serves, and its state.

import { Layers } from "lucide-react";
import type { ReactElement } from "react";
import type { Instances, InstanceView, ServerView } from "../../api";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { Empty, ErrorText } from "../../components/Notice";
import { Column } from "../../components/Page";
import { Section } from "../../components/Section";
import { VisibleText } from "../../components/VisibleText";
import { instanceName, useChosenInstance } from "../../entities/server/instances";
import { STATES, StateDot } from "../../entities/server/StateDot";
import { formatTimestamp } from "../../lib/format";
import { openServer, useTrafficCall } from "../../state/navigation";
import { send } from "../../state/toasts";

const SHARING: Record<Instances, string> = {
  session: "Each app's session has its own. It starts on first use, and ends with the session.",
  project: "The sessions of one project share one. It starts on first use.",
  shared: "All sessions share one. It starts on first use.",
};

export function InstancesTab({ server }: { server: ServerView }): ReactElement {
  const { name, entry, review, instances } = server;
  const sharing = entry?.instances === "shared" && review?.followsProject ? "project" : (entry?.instances ?? "session");
  const change = <Button onPress={() => openServer(name, "setup")}>Change in Setup</Button>;
  if (instances.length === 0) {
    return (
      <Empty icon={Layers} title="No instance has started yet" actions={change}>
        {SHARING[sharing]}
      </Empty>
    );
  }
  const list = (hasEnded: boolean): ReactElement[] =>
    instances
      .filter((instance) => instance.hasEnded === hasEnded)
      .map((instance) => <InstanceRow key={instance.id} server={server} instance={instance} />);
  const current = list(false);
  const ended = list(true);
  return (
    <div className="split">
      <Column>
        <div className="stack page-sections">
          <Section title="Now" about={SHARING[sharing]} action={change}>
            {current.length > 0 ? <ul className="card">{current}</ul> : <p className="card-none">None is running.</p>}
          </Section>
          {ended.length > 0 && (
            <Section title="Ended" about="The latest few are kept, for their logs and traffic.">
              <ul className="card">{ended}</ul>
            </Section>
          )}
        </div>
      </Column>
    </div>
  );
}

function InstanceRow({ server, instance }: { server: ServerView; instance: InstanceView }): ReactElement {
  const { id, state, workingFolder, startedAt, hasEnded } = instance;
  const [, choose] = useChosenInstance(server);
  const label = `instance-${id}`;
  const isAsleep = state.kind === "asleep";
  const canRun = !hasEnded && server.state.kind !== "off" && server.state.kind !== "needs_consent";
  const command = (name: "stop_instance" | "restart_instance"): void =>
    send(name, { server: server.name, instance: id });
  function show(tab: "log" | "traffic"): void {
    choose(id);
    useTrafficCall.setState({ server: undefined, call: undefined });
    openServer(server.name, tab);
  }
  return (
    <li className="card-row instance">
      <StateDot state={state} />
      <div>
        <p id={label}>
          <strong>
            <VisibleText text={instanceName(instance, server)} />
          </strong>{" "}
          {!hasEnded && <Badge tone={STATES[state.kind].tone}>{STATES[state.kind].word}</Badge>}
        </p>
        <p className="field-description">
          Started {formatTimestamp(startedAt)}
          {workingFolder && (
            <>
              {" in "}
              <VisibleText className="mono" text={workingFolder} />
            </>
          )}
        </p>
        {"failure" in state && <ErrorText error={state.failure.error} />}
      </div>
      <span className="row row-end instance-actions">
        <Button variant="quiet" aria-describedby={label} onPress={() => show("log")}>
          Log
        </Button>
        <Button variant="quiet" aria-describedby={label} onPress={() => show("traffic")}>
          Traffic
        </Button>
        {canRun && (
          <Button
            aria-describedby={label}
            onPress={() => command(isAsleep || "failure" in state ? "restart_instance" : "stop_instance")}
          >
            {isAsleep ? "Start" : "failure" in state ? "Try again" : "Stop"}
          </Button>
        )}
      </span>
    </li>
  );
}
