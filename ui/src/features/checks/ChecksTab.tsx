// Shows a server's Checks tab: its saved checks, and how each did in the last run.

import { ListChecks, Play } from "lucide-react";
import { type ReactElement, useEffect, useRef, useState } from "react";
import { type Check, type CheckResult, rpc, type ServerView } from "../../api";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { Empty, ErrorNotice, Pending } from "../../components/Notice";
import { Column } from "../../components/Page";
import { Section } from "../../components/Section";
import { VisibleText } from "../../components/VisibleText";
import { pluralize } from "../../lib/format";
import { openServer } from "../../state/navigation";
import { showError } from "../../state/toasts";
import { useAction } from "../../state/useAction";
import { useReply } from "../../state/useReply";
import { CheckRow } from "./CheckRow";

export function ChecksTab({ server: { name } }: { server: ServerView }): ReactElement {
  const { reply: path, error, retry } = useReply("check_file_of", { server: name });
  async function chooseFile(): Promise<void> {
    const path = await rpc("pick_file", {});
    if (path !== null) await rpc("choose_check_file", { server: name, path }).then(retry);
  }
  const opener = <Button onPress={() => chooseFile().catch(showError)}>Open a file…</Button>;
  if (path === undefined) return <Pending what="the checks" error={error} retry={retry} />;
  if (path !== null) return <SavedChecks key={path} server={name} path={path} opener={opener} />;
  const actions = (
    <>
      <Button variant="primary" onPress={() => openServer(name)}>
        Go to the tools
      </Button>
      {opener}
    </>
  );
  return (
    <Empty icon={ListChecks} title="No saved checks" actions={actions}>
      Run a tool and choose “Save as check”. Checks are kept in a file that you commit, and run here or in CI.
    </Empty>
  );
}

/** A result belongs to a check as it was when it ran, so editing the check in its file clears the result. */
const keyOf = (check: Check): string => JSON.stringify({ ...check, line: 0 });

function SavedChecks({ server, path, opener }: { server: string; path: string; opener: ReactElement }): ReactElement {
  const { reply: file, error, retry: reread } = useReply("read_checks", { path });
  // The file is edited in another program, so it is read again when the author comes back.
  useEffect(() => {
    window.addEventListener("focus", reread);
    return () => window.removeEventListener("focus", reread);
  }, [reread]);

  const [results, setResults] = useState<ReadonlyMap<string, CheckResult | "running">>(new Map());
  const running = useAction();
  const isStopped = useRef(false);
  const stop = (): void => {
    isStopped.current = true;
  };
  // biome-ignore lint/correctness/useExhaustiveDependencies: it only sets a ref
  useEffect(() => stop, []);

  async function run(only?: string): Promise<void> {
    isStopped.current = false;
    reread();
    // A file that cannot be read runs nothing, and the list shows why.
    const { checks } = await rpc("read_checks", { path }).catch(() => ({ checks: [] }));
    if (only === undefined) setResults(new Map());
    for (const check of checks.filter(({ name }) => only === undefined || name === only)) {
      if (isStopped.current) return;
      setResults((results) => new Map(results).set(keyOf(check), "running"));
      const result = await rpc("run_check", { server, check });
      setResults((results) => new Map(results).set(keyOf(check), result));
      // Whoever denies one call does not want to be asked about all the others.
      if (result.status === "refused") return;
    }
  }

  const checks = file?.checks ?? [];
  const shown = (check: Check): CheckResult | "running" | undefined => {
    const result = results.get(keyOf(check));
    return result === "running" && !running.busy ? undefined : result;
  };
  const ended = checks.map(shown).filter((result) => typeof result === "object");
  const passed = ended.filter(({ status }) => status === "passed").length;
  const action = (
    <div className="row">
      {opener}
      {running.busy && <Button onPress={stop}>Stop</Button>}
      <Button
        variant="primary"
        icon={Play}
        isDisabled={checks.length === 0}
        isPending={running.busy}
        onPress={() => running.run(run)}
      >
        Run all
      </Button>
    </div>
  );
  return (
    <div className="split narrow">
      <Column>
        <Section title="Saved checks" about={<VisibleText className="mono prose" text={path} />} action={action}>
          <ErrorNotice error={error} onRetry={reread} />
          <ErrorNotice error={running.error} />
          {file && (
            <section className="card" aria-label="Checks">
              <h3 className="card-header">
                {pluralize(checks.length, "check")}
                <span role="status" className="row push">
                  {passed > 0 && <Badge tone="accent">{passed} passed</Badge>}{" "}
                  {ended.length > passed && <Badge tone="danger">{ended.length - passed} did not pass</Badge>}
                </span>
              </h3>
              <ul>
                {checks.map((check) => (
                  <CheckRow
                    key={check.name}
                    server={server}
                    check={check}
                    result={shown(check)}
                    onRun={() => running.run(() => run(check.name))}
                  />
                ))}
              </ul>
            </section>
          )}
          <p className="dim">
            Change or remove a check in the file. In CI, add the server and run{" "}
            <span className="mono">wicket check --yes --junit report.xml</span>.
          </p>
        </Section>
      </Column>
    </div>
  );
}
