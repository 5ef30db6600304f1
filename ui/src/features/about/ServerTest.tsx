// Runs the test of a server, which restarts the server, times each step and lists what its author should fix.

import { Check as Tick, X } from "lucide-react";
import { type ReactElement, useState } from "react";
import { type Finding, rpc, type ServerView, type TestReport } from "../../api";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { ErrorNotice, ErrorText, Notice } from "../../components/Notice";
import { Section } from "../../components/Section";
import { VisibleText } from "../../components/VisibleText";
import { StartSteps } from "../../entities/server/StartSteps";
import { Stderr } from "../../entities/server/Stderr";
import { stepLabel } from "../../entities/server/steps";
import { formatDuration, pluralize } from "../../lib/format";
import { openItem } from "../../state/navigation";
import { useUnsaved } from "../../state/unsaved";
import { useAction } from "../../state/useAction";

const STEP = 25;

export function ServerTest({ server }: { server: ServerView }): ReactElement {
  const { name, state } = server;
  const [report, setReport] = useUnsaved<TestReport>(`test:${name}`);
  const { busy, error, run } = useAction();
  async function test(): Promise<void> {
    setReport(undefined);
    setReport(await rpc("test_server", { name }));
  }
  return (
    <Section
      title="Test"
      about="Times a fresh start, and looks for noise on stdout, invalid schemas, missing hints and names that providers refuse."
      action={
        <Button isPending={busy} onPress={() => run(test)}>
          {state.kind === "off" || state.kind === "asleep" ? "Start and test" : "Restart and test"}
        </Button>
      }
    >
      <ErrorNotice error={error} />
      {busy && <StartSteps server={server} at={state.kind === "starting" ? state.step : "setup"} />}
      {report && <Report server={name} {...report} />}
    </Section>
  );
}

function Report({ server, steps, failure, findings }: TestReport & { server: string }): ReactElement {
  const [count, setCount] = useState(STEP);
  const errors = findings.filter(({ severity }) => severity === "error").length;
  return (
    <>
      <ol className="card" aria-label="Steps of the test">
        {steps.map(({ step, durationMs, detail }, index) => (
          <li key={step} className="card-row check-step">
            {failure && index === steps.length - 1 ? (
              <X size={14} role="img" aria-label="failed" className="check-failed" />
            ) : (
              <Tick size={14} role="img" aria-label="done" className="result-outcome" />
            )}
            <span>{step === "list" ? "Read its lists" : stepLabel(step)}</span>{" "}
            <div>
              <VisibleText className="dim" text={detail} />
            </div>{" "}
            <span className="dim row-end">{formatDuration(durationMs)}</span>
          </li>
        ))}
      </ol>
      {failure && (
        <>
          <Notice tone="danger">
            {failure.exitCode !== null && <strong>It exited with code {failure.exitCode}.</strong>}
            <ErrorText error={failure.error} />
          </Notice>
          <Stderr lines={failure.stderr} />
        </>
      )}
      {findings.length > 0 ? (
        <section className="card" aria-label="Findings">
          <h3 className="card-header">
            {pluralize(errors, "error")}, {pluralize(findings.length - errors, "warning")}
          </h3>
          <ul>
            {findings.slice(0, count).map((finding, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a finding is identified only by its index
              <FindingRow key={index} server={server} {...finding} />
            ))}
          </ul>
          {findings.length > count && (
            <Button variant="quiet" size="small" className="runs-more" onPress={() => setCount(count + STEP)}>
              Show more
            </Button>
          )}
        </section>
      ) : (
        !failure && <Notice tone="accent">Nothing to mend.</Notice>
      )}
    </>
  );
}

function FindingRow({ server, severity, item, message }: Finding & { server: string }): ReactElement {
  return (
    <li className="card-row finding">
      <span className="row">
        {severity === "error" ? <Badge tone="danger">Error</Badge> : <Badge tone="attention">Warning</Badge>}
      </span>
      <div>
        {item && (
          <p>
            <VisibleText className="mono" text={item.key} />
          </p>
        )}
        <VisibleText className={item ? "dim prose" : "prose"} text={message} />
      </div>
      {item && (
        <Button variant="link" size="small" onPress={() => openItem(server, item)}>
          Open {item.kind}
        </Button>
      )}
    </li>
  );
}
