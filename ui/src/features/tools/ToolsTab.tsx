// A server's tools beside the chosen one, or the reason why there are none.

import { MousePointerClick, Wrench } from "lucide-react";
import type { ReactElement } from "react";
import type { ServerView } from "../../api";
import { Boundary } from "../../components/Boundary";
import { counted } from "../../components/format";
import { Empty, Pending } from "../../components/Notice";
import { Column } from "../../components/Page";
import { Pane } from "../../components/Pane";
import { VisibleText } from "../../components/VisibleText";
import { useChosenTool } from "../../state/navigation";
import { useReply } from "../../state/requests";
import { StateCard } from "../servers/StateCard";
import { CatalogNotices, ToolList } from "./ToolList";
import { ToolPage } from "./ToolPage";
import "./tools.css";

export function ToolsTab({ server }: { server: ServerView }): ReactElement {
  const { name, facts, toolCount, catalogRevision } = server;
  const {
    reply: catalog,
    error,
    retry,
  } = useReply("list_tools", toolCount === null ? null : { server: name }, catalogRevision);
  const chosen = useChosenTool(name);
  const ready = server.state.kind === "ready";

  if (!ready && !toolCount) {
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

  const tool = catalog.tools.find((tool) => tool.name === chosen)?.name;
  return (
    <>
      <Pane name="tool list" initial={288} min={200} max={560}>
        {(collapseButton) => <ToolList server={name} catalog={catalog} chosen={tool} collapseButton={collapseButton} />}
      </Pane>
      <Column key={tool}>
        <StateCard server={server} brief={tool !== undefined} />
        {tool !== undefined ? (
          <Boundary>
            <ToolPage server={name} tool={tool} revision={catalogRevision} />
          </Boundary>
        ) : (
          ready && (
            <Empty icon={MousePointerClick} title="Choose a tool">
              <VisibleText text={[facts?.name ?? name, facts?.version].filter(Boolean).join(" ")} /> has{" "}
              {counted(catalog.tools.length, "tool")}. Click one, type, and press Enter.
            </Empty>
          )
        )}
      </Column>
    </>
  );
}
