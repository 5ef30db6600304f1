// Shows the list of sessions, those at work first, beside the chosen one.

import { History as HistoryIcon, SearchX } from "lucide-react";
import { type ReactElement, useCallback, useEffect, useState } from "react";
import type { SessionSummary } from "../../api";
import { Button } from "../../components/Button";
import { Empty, ErrorNotice, Pending } from "../../components/Notice";
import { Column } from "../../components/Page";
import { Pane } from "../../components/Pane";
import { SearchBox } from "../../components/SearchBox";
import { type Rows, VirtualListBox } from "../../components/VirtualListBox";
import { listedAt } from "../../entities/session/labels";
import { SessionRow } from "../../entities/session/SessionRow";
import { useSessions } from "../../entities/session/useSessions";
import { formatDay } from "../../lib/format";
import { chooseSession, useChosenSession } from "../../state/navigation";
import { useUnsaved } from "../../state/unsaved";
import { SessionDetail } from "./SessionDetail";

const PAGE_SIZE = 100;

function groupOf(session: SessionSummary): string {
  if (session.now) return "Now";
  const day = formatDay(listedAt(session));
  return day === "Today" ? "Earlier today" : day;
}

export function Sessions(): ReactElement {
  const [query = "", setQuery] = useUnsaved<string>("sessions:query");
  const [limit, setLimit] = useState(PAGE_SIZE);
  const { latest: sessions, reply, error, retry } = useSessions({ query }, limit);
  const items = sessions ?? [];
  const chosenId = useChosenSession((state) => state.id);
  const chosen = items.findIndex(({ id }) => id === chosenId);
  // A session that was opened from elsewhere may be older than those that have been loaded.
  const mayBeOlder = chosen < 0 && chosenId !== undefined && query === "" && items.length >= limit;
  const older = useSessions(mayBeOlder ? { id: chosenId } : null, 1).reply;
  const session = items[chosen] ?? older?.[0];
  const fallback = session || !reply || (mayBeOlder && !older) ? undefined : items[0]?.id;
  useEffect(() => {
    if (fallback !== undefined) chooseSession(fallback);
  }, [fallback]);
  const loaded = items.length;
  const readOlder = useCallback(() => setLimit((limit) => (loaded < limit ? limit : limit + PAGE_SIZE)), [loaded]);

  if (!sessions) return <Pending what="the sessions" error={error} retry={retry} />;
  const none = (
    <Empty icon={HistoryIcon} title="No sessions yet">
      Each chat, each connected app and your own runs of a day show here, with what they did.
    </Empty>
  );
  const choose = ({ id }: SessionSummary): void => chooseSession(id);
  const rows: Rows<SessionSummary> = { id: "sessions", items, chosen, onChoose: choose, onOpen: choose };
  return (
    <div className="split">
      <Pane name="session list" initial={300} min={220} max={560} className="activity-list">
        {(collapseButton) => (
          <>
            <div className="row activity-heading">
              <SearchBox
                label="Search sessions"
                placeholder="Search tools and arguments"
                value={query}
                onChange={setQuery}
                rows={rows}
              />
              {collapseButton}
            </div>
            <VirtualListBox rows={rows} label="Sessions" rowHeight={55} groupOf={groupOf} onEnd={readOlder}>
              {(session) => <SessionRow session={session} />}
            </VirtualListBox>
          </>
        )}
      </Pane>
      <Column key={session?.id}>
        <ErrorNotice error={error} onRetry={retry} />
        {session ? (
          <SessionDetail session={session} query={query} onChanged={retry} />
        ) : items.length > 0 ? null : query === "" ? (
          none
        ) : (
          <Empty
            icon={SearchX}
            title="Nothing matches"
            actions={<Button onPress={() => setQuery("")}>Clear the search</Button>}
          >
            No session has a call with all of these words.
          </Empty>
        )}
      </Column>
    </div>
  );
}
