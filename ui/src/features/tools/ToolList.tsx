// A server's tools, with a filter.

import { SearchX } from "lucide-react";
import { type ReactElement, useMemo } from "react";
import type { ToolList as Catalog, ToolSummary } from "../../api";
import { Button } from "../../components/Button";
import { Empty, Notice } from "../../components/Notice";
import { SearchBox } from "../../components/SearchBox";
import { type Rows, VirtualListBox } from "../../components/VirtualListBox";
import { VisibleText, visible } from "../../components/VisibleText";
import { chooseTool, openTool } from "../../state/navigation";
import { useUnsaved } from "../../state/unsaved";
import { filterTools } from "./filter";
import { RiskBadge } from "./RiskBadge";

type Props = { server: string; catalog: Catalog; chosen?: string; collapseButton: ReactElement };

export function ToolList({ server, catalog, chosen, collapseButton }: Props): ReactElement {
  const [query = "", setQuery] = useUnsaved<string>(`filter:${server}`);
  const tools = useMemo(() => filterTools(catalog.tools, query), [catalog, query]);
  const rows: Rows<ToolSummary> = {
    id: "tools",
    items: tools,
    chosen: tools.findIndex((tool) => tool.name === chosen),
    onChoose: (tool) => chooseTool(server, tool.name),
    onOpen: (tool) => openTool(server, tool.name),
  };
  return (
    <>
      <div className="row tool-filter">
        <SearchBox
          label="Filter tools"
          placeholder="Filter by name or description"
          value={query}
          onChange={setQuery}
          rows={rows}
        />
        {collapseButton}
      </div>
      <CatalogNotices notices={catalog.notices} />
      {tools.length > 0 ? (
        <VirtualListBox rows={rows} label="Tools" rowHeight={46} nameOf={(tool) => visible(tool.name)}>
          {(tool) => <ToolRow tool={tool} />}
        </VirtualListBox>
      ) : (
        <Empty
          icon={SearchX}
          title="No tool matches"
          actions={<Button onPress={() => setQuery("")}>Clear the filter</Button>}
        >
          Ctrl+K looks on every server.
        </Empty>
      )}
    </>
  );
}

export function CatalogNotices({ notices }: { notices: string[] }): ReactElement | false {
  return (
    notices.length > 0 && (
      <div className="catalog-notices">
        <Notice tone="attention">
          <VisibleText className="prose" text={notices.join("\n")} />
        </Notice>
      </div>
    )
  );
}

/** More than a row can show. The tool's page has the rest. */
const SUMMARY_LENGTH = 200;

export function ToolRow({ tool, server }: { tool: ToolSummary; server?: string }): ReactElement {
  const summary = Array.from(tool.description.slice(0, 2 * SUMMARY_LENGTH + 1))
    .slice(0, SUMMARY_LENGTH)
    .join("");
  return (
    <>
      <div className="row">
        <VisibleText className="mono truncate" text={tool.name} />
        {server !== undefined && <VisibleText className="row-detail truncate" text={server} />}
        <span className="row push row-end">{tool.risk !== "read_only" && <RiskBadge risk={tool.risk} />}</span>
      </div>
      <VisibleText className="row-detail truncate" text={summary || tool.title || "No description"} />
    </>
  );
}
