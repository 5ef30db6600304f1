// Shows a server's Log tab: its log messages, its stderr and stray stdout, and Wicket's own notes.

import { ScrollText, Search, SearchX } from "lucide-react";
import { type ReactElement, useMemo } from "react";
import { Input, TextField } from "react-aria-components";
import type { LogLevel, LogLine, LogSource, ServerView } from "../../api";
import { CopyButton } from "../../components/CopyButton";
import { Empty, Pending } from "../../components/Notice";
import { Select } from "../../components/Select";
import { VirtualLines } from "../../components/VirtualLines";
import { VisibleText, visible } from "../../components/VisibleText";
import { InstanceSelect } from "../../entities/server/InstanceSelect";
import { useChosenInstance } from "../../entities/server/instances";
import { useLog } from "../../entities/server/useLog";
import { formatClock, pluralize } from "../../lib/format";
import { send } from "../../state/toasts";
import { useUnsaved } from "../../state/unsaved";

const SOURCES: Record<LogSource, string> = {
  protocol: "message",
  stderr: "stderr",
  stdout: "stdout",
  wicket: "Wicket",
};
const LEVELS: LogLevel[] = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

const sourceOf = (line: LogLine): string => line.level ?? SOURCES[line.source];
const asText = (line: LogLine): string => `${sourceOf(line)} ${line.logger ? `${line.logger}: ` : ""}${line.text}`;

export function LogTab({ server }: { server: ServerView }): ReactElement {
  const { name, facts, logLevel, leadingInstance } = server;
  const [instance] = useChosenInstance(server);
  const { lines, error, retry } = useLog(name, instance?.id ?? leadingInstance);
  const [query = "", setQuery] = useUnsaved<string>(`log-filter:${name}`);
  const [source = "all", setSource] = useUnsaved<LogSource | "all">(`log-source:${name}`);
  const isWhole = query === "" && source === "all";
  const shown = useMemo(() => {
    const sought = query.toLowerCase();
    const fits = (line: LogLine): boolean =>
      (source === "all" || line.source === source) && asText(line).toLowerCase().includes(sought);
    return (isWhole ? lines : lines?.filter(fits)) ?? [];
  }, [lines, query, source, isWhole]);

  return (
    <>
      <div className="row tab-bar">
        <TextField aria-label="Filter the log" className="search-box" value={query} onChange={setQuery}>
          <Search size={14} aria-hidden />
          <Input placeholder="Filter lines" autoComplete="off" spellCheck={false} className="input" />
        </TextField>
        <InstanceSelect server={server} fallback={leadingInstance} />
        <Select
          aria-label="Source"
          className="log-choice"
          value={source}
          onChange={setSource}
          options={[
            { id: "all", label: "All sources" },
            { id: "protocol", label: "Log messages" },
            { id: "stderr", label: "stderr" },
            { id: "stdout", label: "Noise on stdout" },
            { id: "wicket", label: "Wicket's notes" },
          ]}
        />
        {facts?.features.logging && (
          <Select
            aria-label="Log level"
            className="log-choice"
            placeholder="Level: default"
            value={logLevel}
            onChange={(level) => send("set_log_level", { server: name, level })}
            options={LEVELS.map((id) => ({ id, label: `Level: ${id}` }))}
          />
        )}
        <span className="row push">
          <CopyButton
            size="normal"
            text={async () => shown.map((line) => visible(`${formatClock(line.at)} ${asText(line)}`)).join("\n")}
          />
        </span>
      </div>
      {!lines ? (
        <Pending what="the log" error={error} retry={retry} />
      ) : lines.length === 0 ? (
        <Empty icon={ScrollText} title="Nothing logged yet">
          Once the server starts, its log messages and what it writes to stderr appear here.
        </Empty>
      ) : shown.length === 0 ? (
        <Empty icon={SearchX} title="No line matches">
          Try other words, or all sources.
        </Empty>
      ) : (
        <VirtualLines lines={shown} label="Log" className="log" keyOf={(line) => line.number} follows>
          {(line, index) => (
            <Line line={line} dropped={isWhole ? line.number - (shown[index - 1]?.number ?? 0) - 1 : 0} />
          )}
        </VirtualLines>
      )}
    </>
  );
}

function Line({ line, dropped }: { line: LogLine; dropped: number }): ReactElement {
  const { at, source, level, logger, text } = line;
  return (
    <>
      {dropped > 0 && <p className="dim log-gap">{pluralize(dropped, "line")} not kept</p>}
      <p className="log-line">
        <span className="dim">{formatClock(at)}</span>{" "}
        <span className={`log-${level ?? source}`}>{sourceOf(line)}</span>{" "}
        <span className="prose">
          {logger && <VisibleText className="dim" text={`${logger}: `} />}
          <VisibleText text={text} />
        </span>
      </p>
    </>
  );
}
