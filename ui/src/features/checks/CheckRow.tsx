// Shows one saved check, with the differences that made it fail.

import { Ban, CircleDashed, Check as Tick, X } from "lucide-react";
import type { ReactElement } from "react";
import type { Check, CheckResult } from "../../api";
import { Button } from "../../components/Button";
import { Diff } from "../../components/Diff";
import { Spinner } from "../../components/Notice";
import { VisibleText, visible } from "../../components/VisibleText";
import { formatDuration } from "../../lib/format";
import { openToolWith } from "../../state/navigation";

const MARKS = {
  passed: <Tick size={14} role="img" aria-label="passed" className="check-passed" />,
  failed: <X size={14} role="img" aria-label="failed" className="check-failed" />,
  refused: <Ban size={14} role="img" aria-label="refused" className="check-failed" />,
  running: <Spinner />,
  unknown: <CircleDashed size={14} role="img" aria-label="not run" className="dim" />,
};

type Props = { server: string; check: Check; result?: CheckResult | "running"; onRun: () => void };

export function CheckRow({ server, check, result, onRun }: Props): ReactElement {
  const ended = typeof result === "object" ? result : undefined;
  return (
    <li className="saved-check">
      <div className="card-row">
        {MARKS[typeof result === "object" ? result.status : (result ?? "unknown")]}
        <VisibleText className="prose" text={check.name} />{" "}
        <VisibleText className="mono dim truncate" text={check.tool} />{" "}
        <span className="row push row-end">
          {typeof ended?.durationMs === "number" && <span className="dim">{formatDuration(ended.durationMs)}</span>}
          <Button variant="quiet" size="small" onPress={() => openToolWith(server, check.tool, check.arguments)}>
            Open
          </Button>
          <Button variant="link" size="small" aria-label={`Run ${visible(check.name)}`} onPress={onRun}>
            Run
          </Button>
        </span>
      </div>
      {ended?.problems.map(({ message, lines }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a problem is identified only by its index
        <div key={index} className="check-problem">
          <p className="row">
            <VisibleText className="prose" text={message} />
            {lines.length > 0 && (
              <span className="row push row-end">
                <span className="badge diff-removed">− expected</span>
                <span className="badge diff-added">+ actual</span>
              </span>
            )}
          </p>
          {lines.length > 0 && <Diff lines={lines} label={`Difference of ${visible(check.name)}`} />}
        </div>
      ))}
    </li>
  );
}
