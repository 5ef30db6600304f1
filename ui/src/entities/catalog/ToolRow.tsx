// Shows a tool as a list row.

import type { ReactElement } from "react";
import type { ToolSummary } from "../../api";
import { RiskBadge } from "../tool/RiskBadge";
import { ToolFlags } from "../tool/ToolFlags";
import { useRisk } from "../tool/useRisk";
import { ItemRow } from "./ItemRow";

type Props = { server: string; tool: ToolSummary; namesServer?: boolean };

export function ToolRow({ server, tool, namesServer }: Props): ReactElement {
  const { risk } = useRisk(server, tool.name, tool.risk);
  return (
    <ItemRow name={tool.name} detail={tool.description || (tool.title ?? "")} server={namesServer ? server : undefined}>
      <ToolFlags server={server} tool={tool} />
      {risk !== "read_only" && <RiskBadge risk={risk} isLabelled={risk !== tool.risk} />}
    </ItemRow>
  );
}
