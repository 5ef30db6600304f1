// Shows the empty state of a tab whose server lists no resources or no prompts.

import type { LucideIcon } from "lucide-react";
import type { ReactElement } from "react";
import { rpc, type ServerView } from "../../api";
import { Button } from "../../components/Button";
import { Empty, ErrorNotice } from "../../components/Notice";
import { Column } from "../../components/Page";
import { useAction } from "../../state/useAction";
import { isUsable, windowInstance } from "../server/instances";
import { StateCard } from "../server/StateCard";
import { useFirstListing } from "../server/useFirstListing";
import { CatalogNotices } from "./CatalogNotices";

type Props = { server: ServerView; what: "resources" | "prompts"; icon: LucideIcon; notices: string[] };

const MEANINGS = {
  resources: "Resources are documents and data that a server lets you read and attach to a chat.",
  prompts: "Prompts are ready-made messages that a server offers for a chat.",
};

export function NothingListed({ server, what, icon, notices }: Props): ReactElement {
  const { busy, error, run } = useAction();
  const isUnlisted = server.resourceCount === null && server.facts?.features[what] !== false;
  useFirstListing(server, isUnlisted);
  const isUnknown = isUnlisted && server.review?.followsProject && windowInstance(server)?.state.kind !== "ready";
  if (!isUsable(server) || server.toolCount === null || isUnknown) {
    return (
      <div className="split narrow">
        <Column>
          <StateCard server={server} isUnlisted={isUnknown} />
        </Column>
      </div>
    );
  }
  const again = server.facts?.features[what] && (
    <Button isPending={busy} onPress={() => run(() => rpc("refresh_lists", { server: server.name }))}>
      List again
    </Button>
  );
  return (
    <Empty icon={icon} title={`This server has no ${what}`} actions={again}>
      <p>{MEANINGS[what]} Any that it adds appear here.</p>
      <CatalogNotices notices={notices} />
      <ErrorNotice error={error} />
    </Empty>
  );
}
