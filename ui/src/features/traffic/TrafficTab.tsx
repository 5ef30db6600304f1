// Shows a server's Traffic tab: its protocol messages, newest first, beside the chosen one.

import { ArrowDownLeft, ArrowLeftRight, ArrowUpRight, MousePointerClick, SearchX, X } from "lucide-react";
import { type ReactElement, useCallback, useMemo, useState } from "react";
import { rpc, type ServerView, type TrafficFilter, type TrafficRow } from "../../api";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { ErrorBoundary } from "../../components/ErrorBoundary";
import { Empty, Pending } from "../../components/Notice";
import { Column } from "../../components/Page";
import { Pane } from "../../components/Pane";
import { SearchBox } from "../../components/SearchBox";
import { Select } from "../../components/Select";
import { type Rows, VirtualListBox } from "../../components/VirtualListBox";
import { VisibleText } from "../../components/VisibleText";
import { InstanceSelect } from "../../entities/server/InstanceSelect";
import { useChosenInstance } from "../../entities/server/instances";
import { textToBase64 } from "../../lib/bytes";
import { clipped } from "../../lib/clip";
import { fileName } from "../../lib/files";
import { formatClock, formatDuration, pluralize } from "../../lib/format";
import { useCore } from "../../state/core";
import { useTrafficCall } from "../../state/navigation";
import { showError } from "../../state/toasts";
import { useUnsaved } from "../../state/unsaved";
import { useReply } from "../../state/useReply";
import { Exchange } from "./Exchange";
import { STATES, titleOf } from "./labels";

const STEP = 200;
const EVERYTHING = { text: "", kinds: [], direction: null, problemsOnly: false };
const PRESETS = {
  all: { label: "Everything", filter: {} },
  requests: { label: "Requests", filter: { kinds: ["request"] } },
  notifications: { label: "Notifications", filter: { kinds: ["notification"] } },
  sent: { label: "From Wicket", filter: { direction: "sent" } },
  received: { label: "From the server", filter: { direction: "received" } },
  problems: { label: "Problems", filter: { problemsOnly: true } },
} satisfies Record<string, { label: string; filter: Partial<TrafficFilter> }>;
type Preset = keyof typeof PRESETS;

const wholeTraffic = (): void => useTrafficCall.setState({ server: undefined, call: undefined });

export function TrafficTab({ server: view }: { server: ServerView }): ReactElement {
  const server = view.name;
  const [chosenInstance] = useChosenInstance(view);
  const call = useTrafficCall((narrowed) => (narrowed.server === server ? narrowed.call : undefined)) ?? null;
  // Each call gets its own filter and selection, so that an earlier filter cannot hide its rows.
  const place = JSON.stringify([server, call]);
  const [text = "", setText] = useUnsaved<string>(`traffic-text:${place}`);
  const [preset = "all", setPreset] = useUnsaved<Preset>(`traffic-view:${place}`);
  const [picked, pick] = useUnsaved<number>(`traffic-row:${place}`);
  const instance = call === null ? chosenInstance?.id : undefined;
  const filter: TrafficFilter = { ...EVERYTHING, ...PRESETS[preset].filter, server, instance, text, call };

  const [limit, setLimit] = useState(STEP);
  const changedAt = useCore((core) => core.trafficChangedAt.get(server) ?? core.takenAt);
  // A new instance announces no traffic until it has been read once.
  const revision = `${changedAt} ${view.instances.map(({ id }) => id)}`;
  const { reply, latest: list, error, retry } = useReply("traffic", { filter, limit }, revision);
  const items = useMemo(() => list?.rows.toReversed() ?? [], [list]);
  const hasMore = reply !== undefined && reply.matching > limit;
  const readOlder = useCallback(() => hasMore && setLimit(limit + STEP), [hasMore, limit]);
  const chosen = picked ?? (call === null ? undefined : reply?.rows[0]?.id);
  const index = items.findIndex(({ id }) => id === chosen);
  const choose = ({ id }: TrafficRow): void => pick(id);
  const rows: Rows<TrafficRow> = { id: "traffic", items, chosen: index, onChoose: choose, onOpen: choose };

  function showAll(): void {
    setText(undefined);
    setPreset(undefined);
    wholeTraffic();
  }

  async function save(): Promise<void> {
    const base64 = textToBase64(await rpc("export_traffic", { filter }));
    await rpc("save_file", { suggestedName: fileName("traffic", "", `${server}-traffic.jsonl`), base64 });
  }

  async function clear(): Promise<void> {
    await rpc("clear_traffic", { server });
    pick(undefined);
    wholeTraffic();
    retry();
  }

  return (
    <>
      <div className="row tab-bar">
        <SearchBox
          label="Search the traffic"
          placeholder="Search messages"
          value={text}
          onChange={setText}
          rows={rows}
        />
        <Select
          aria-label="Show"
          className="traffic-view"
          value={preset}
          onChange={setPreset}
          options={Object.entries(PRESETS).map(([id, { label }]) => ({ id: id as Preset, label }))}
        />
        {call === null && <InstanceSelect server={view} />}
        {call !== null && (
          <Button variant="link" icon={X} aria-label="One call: show all traffic instead" onPress={wholeTraffic}>
            One call
          </Button>
        )}
        <span className="row push">
          <Button variant="quiet" isDisabled={items.length === 0} onPress={() => save().catch(showError)}>
            Export
          </Button>
          <Button variant="quiet" isDisabled={items.length === 0} onPress={() => clear().catch(showError)}>
            Clear all
          </Button>
        </span>
      </div>
      {!list ? (
        <Pending what="the traffic" error={error} retry={retry} />
      ) : items.length === 0 ? (
        <NoTraffic onShowAll={text !== "" || preset !== "all" || call !== null ? showAll : undefined} />
      ) : (
        <div className="split">
          <Pane name="traffic list" initial={300} min={220} max={560}>
            {(collapseButton) => (
              <>
                <div className="row traffic-count">
                  <span role="status" className="dim truncate">
                    {pluralize(list.matching, "message")}
                    {list.dropped > 0 && `, ${list.dropped.toLocaleString("en")} older not kept`}
                  </span>
                  <span className="row push">{collapseButton}</span>
                </div>
                <VirtualListBox rows={rows} label="Traffic" rowHeight={46} onEnd={readOlder}>
                  {(row) => <Row row={row} />}
                </VirtualListBox>
              </>
            )}
          </Pane>
          <Column key={chosen}>
            {chosen === undefined ? (
              <Empty icon={MousePointerClick} title="Choose a message">
                See it as it travelled, with its reply. Secrets are masked.
              </Empty>
            ) : (
              <ErrorBoundary>
                <Exchange
                  id={chosen}
                  revision={index < 0 ? changedAt : JSON.stringify(items[index])}
                  onReplayed={pick}
                />
              </ErrorBoundary>
            )}
          </Column>
        </div>
      )}
    </>
  );
}

function NoTraffic({ onShowAll }: { onShowAll?: () => void }): ReactElement {
  return onShowAll ? (
    <Empty icon={SearchX} title="No message matches" actions={<Button onPress={onShowAll}>Show everything</Button>}>
      The search looks inside requests and their replies.
    </Empty>
  ) : (
    <Empty icon={ArrowLeftRight} title="No traffic yet">
      Every message to and from this server appears here, until Wicket quits.
    </Empty>
  );
}

function Row({ row }: { row: TrafficRow }): ReactElement {
  const { direction, state, subject, durationMs, httpStatus, at } = row;
  const [Arrow, way] = direction === "sent" ? [ArrowUpRight, "From Wicket"] : [ArrowDownLeft, "From the server"];
  return (
    <>
      <div className="row traffic-row">
        <Arrow size={14} role="img" aria-label={way} className={`traffic-${direction}`} />
        <VisibleText className="mono truncate" text={clipped(titleOf(row))} />
        <span className="row push row-end">
          {state !== "ok" ? (
            <Badge tone={STATES[state].tone}>{STATES[state].word}</Badge>
          ) : (
            durationMs !== null && <span className="row-detail">{formatDuration(durationMs)}</span>
          )}
        </span>
      </div>
      <div className="row traffic-under">
        <span className="row-detail row-end">{formatClock(at)}</span>
        <VisibleText className="row-detail truncate" text={clipped(subject ?? "")} />
        {httpStatus !== null && <span className="row-detail push row-end">{httpStatus}</span>}
      </div>
    </>
  );
}
