// A tool in a list.

import type { ReactElement } from "react";
import type { ToolSummary } from "../../api";
import { ItemRow } from "../catalog/ItemList";
import { ToolFlags } from "../rules/ToolFlags";
import { RiskBadge } from "./RiskBadge";

type Props = { server: string; tool: ToolSummary; namesServer?: boolean };

export function ToolRow({ server, tool, namesServer }: Props): ReactElement {
  return (
    <ItemRow name={tool.name} detail={tool.description || (tool.title ?? "")} server={namesServer ? server : undefined}>
      <ToolFlags server={server} tool={tool} />
      {tool.risk !== "read_only" && <RiskBadge risk={tool.risk} />}
    </ItemRow>
  );
}
