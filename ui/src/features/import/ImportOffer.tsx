// Offers to import servers from a source host or a file.

import { Import } from "lucide-react";
import type { ReactElement } from "react";
import type { ImportReview } from "../../api";
import { Button } from "../../components/Button";
import { Offer } from "../../components/Offer";
import { VisibleText } from "../../components/VisibleText";
import { isDuplicate } from "../../entities/import/answers";
import { openImport, pickImport } from "../../entities/import/pending";
import { pluralize } from "../../lib/format";
import { useReply } from "../../state/useReply";

function summary({ servers, skipped }: ImportReview): string {
  const fresh = servers.filter((server) => !isDuplicate(server));
  const sourceHosts = new Intl.ListFormat("en-GB").format(
    new Set((fresh.length > 0 ? fresh : servers).map(({ from }) => from.app ?? "another app")),
  );
  if (fresh.length > 0) return `Found ${pluralize(fresh.length, "server")} in ${sourceHosts}.`;
  if (servers.length > 0) return `You have every server of ${sourceHosts} already.`;
  return skipped.length > 0 ? "Found some settings, but no server that can be used." : "None found on this computer.";
}

export function ImportOffer(): ReactElement {
  const { reply, error } = useReply("read_import", { source: { kind: "found" } });
  const hasAny = reply !== undefined && reply.servers.length + reply.skipped.length > 0;
  const actions = (
    <>
      <Button onPress={pickImport}>Choose a file…</Button>
      {hasAny && (
        <Button variant="primary" aria-label="Review the servers found" onPress={() => openImport({ kind: "found" })}>
          Review
        </Button>
      )}
    </>
  );
  return (
    <Offer label="Import" icon={Import} title="Import from another app" actions={actions}>
      <VisibleText text={reply ? summary(reply) : (error?.message ?? "Looking on this computer…")} /> <br />
      Or drop a settings file or a .mcpb bundle here.
    </Offer>
  );
}
