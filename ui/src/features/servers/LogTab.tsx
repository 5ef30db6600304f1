// What a server has written beside the protocol, and what Wicket did with it.

import { ScrollText } from "lucide-react";
import type { ReactElement } from "react";
import type { LogLine, LogSource } from "../../api";
import { clock, counted } from "../../components/format";
import { Empty, Pending } from "../../components/Notice";
import { VirtualLines } from "../../components/VirtualLines";
import { VisibleText } from "../../components/VisibleText";
import { useLog } from "./useLog";

const SOURCES: Record<LogSource, string> = { stderr: "stderr", stdout: "stdout", wicket: "Wicket" };

export function LogTab({ server }: { server: string }): ReactElement {
  const { lines, error, retry } = useLog(server);
  if (!lines) return <Pending what="the log" error={error} retry={retry} />;
  if (lines.length === 0) {
    return (
      <Empty icon={ScrollText} title="Nothing logged yet">
        Once the server starts, what it writes to stderr appears here.
      </Empty>
    );
  }
  return (
    <VirtualLines lines={lines} label="Log" className="log" keyOf={(line) => line.number} follows>
      {(line, index) => <Line line={line} dropped={line.number - (lines[index - 1]?.number ?? 0) - 1} />}
    </VirtualLines>
  );
}

function Line({ line, dropped }: { line: LogLine; dropped: number }): ReactElement {
  return (
    <>
      {dropped > 0 && <p className="dim log-gap">{counted(dropped, "line")} not kept</p>}
      <p className="log-line">
        <span className="dim">{clock(line.at)}</span>{" "}
        <span className={`log-${line.source}`}>{SOURCES[line.source]}</span>{" "}
        <VisibleText className="prose" text={line.text} />
      </p>
    </>
  );
}
