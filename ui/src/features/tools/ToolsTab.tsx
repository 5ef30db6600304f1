// Shows a server's Tools tab: the list beside the chosen tool, or the reason why there are none.

import { MousePointerClick, Wrench } from "lucide-react";
import type { ReactElement } from "react";
import type { ServerView } from "../../api";
import { ErrorBoundary } from "../../components/ErrorBoundary";
import { Empty, Pending } from "../../components/Notice";
import { Column } from "../../components/Page";
import { VisibleText } from "../../components/VisibleText";
import { CatalogNotices } from "../../entities/catalog/CatalogNotices";
import { ItemList } from "../../entities/catalog/ItemList";
import { ToolRow } from "../../entities/catalog/ToolRow";
import { isUsable } from "../../entities/server/instances";
import { StateCard } from "../../entities/server/StateCard";
import { pluralize } from "../../lib/format";
import { chooseTool, openTool, useChosenTool } from "../../state/navigation";
import { useReply } from "../../state/useReply";
import { ToolPage } from "./ToolPage";

export function ToolsTab({ server }: { server: ServerView }): ReactElement {
  const { name, facts, toolCount, catalogRevision } = server;
  const {
    reply: catalog,
    error,
    retry,
  } = useReply("list_tools", toolCount === null ? null : { server: name }, catalogRevision);
  const chosen = useChosenTool(name);
  const ready = isUsable(server);

  if (toolCount === null || (!ready && toolCount === 0)) {
    return (
      <div className="split narrow">
        <Column>
          <StateCard server={server} />
        </Column>
      </div>
    );
  }
  if (!catalog || chosen === undefined) return <Pending what="the tools" error={error} retry={retry} />;
  if (catalog.tools.length === 0) {
    return (
      <Empty icon={Wrench} title="This server has no tools">
        <p>If you expected some, look at its Log and Setup. Any that it adds appear here.</p>
        <CatalogNotices notices={catalog.notices} />
      </Empty>
    );
  }

  const summary = catalog.tools.find((tool) => tool.name === chosen);
  const tool = summary?.name;
  return (
    <>
      <ItemList
        server={name}
        noun="tool"
        items={catalog.tools}
        notices={catalog.notices}
        chosen={summary}
        onChoose={(tool) => chooseTool(name, tool.name)}
        onOpen={(tool) => openTool(name, tool.name)}
      >
        {(tool) => <ToolRow server={name} tool={tool} />}
      </ItemList>
      <Column key={tool}>
        <StateCard server={server} brief={tool !== undefined} />
        {tool !== undefined ? (
          <ErrorBoundary>
            <ToolPage server={name} tool={tool} revision={catalogRevision} />
          </ErrorBoundary>
        ) : (
          ready && (
            <Empty icon={MousePointerClick} title="Choose a tool">
              <VisibleText text={[facts?.name ?? name, facts?.version].filter(Boolean).join(" ")} /> has{" "}
              {pluralize(catalog.tools.length, "tool")}. Click one, type, and press Enter.
            </Empty>
          )
        )}
      </Column>
    </>
  );
}
