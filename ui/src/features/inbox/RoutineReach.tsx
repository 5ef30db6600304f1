// Says what routine work is, and how many of each server's tools it can cover.

import type { ReactElement } from "react";
import { VisibleText } from "../../components/VisibleText";
import { pluralize } from "../../lib/format";
import { useReply } from "../../state/useReply";

export function RoutineReach(): ReactElement {
  const { reply: servers = [] } = useReply("routine_reach", {});
  return (
    <>
      <p>
        <strong>Routine work</strong> is reading inside it, file changes that can be undone, and writing to places you
        know, which cannot be undone. Anything else still asks.
      </p>
      {servers.length > 0 && (
        <ul className="card routine-reach" aria-label="Tools that can be routine">
          {servers.map(({ server, routine, tools }) => (
            <li key={server} className="card-row">
              <VisibleText className="fill" text={server} />
              <span className="dim">
                {routine} of {pluralize(tools, "tool")}
              </span>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
