// Shows one tool: its heading, its form, its latest run and its earlier runs.

import { Tag } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Button } from "../../components/Button";
import { Pending } from "../../components/Notice";
import { visible } from "../../components/VisibleText";
import { CallOutcome } from "../../entities/call/CallOutcome";
import { SaveCheckButton } from "../../entities/call/SaveCheck";
import { ItemHeading } from "../../entities/catalog/ItemHeading";
import { RiskBadge } from "../../entities/tool/RiskBadge";
import { ToolFlags } from "../../entities/tool/ToolFlags";
import { useRisk } from "../../entities/tool/useRisk";
import { useCore } from "../../state/core";
import { draftKey } from "../../state/navigation";
import { inFlight } from "../../state/reducer";
import { useRemembered } from "../../state/remembered";
import { useReply } from "../../state/useReply";
import { EarlierRuns } from "./EarlierRuns";
import { LabelDialog } from "./LabelDialog";
import { RuleMenu } from "./RuleMenu";
import { ToolForm } from "./ToolForm";

type Props = { server: string; tool: string; revision: number };

export function ToolPage({ server, tool, revision }: Props): ReactElement {
  const { reply: detail, error, retry } = useReply("get_tool", { server, tool }, revision);
  const draft = useRemembered(draftKey(server, tool));
  const call = useCore(({ calls }) =>
    calls.findLast((call) => call.server === server && call.tool === tool && call.origin === "person"),
  );
  const risk = useRisk(server, tool, detail?.summary.risk ?? "undeclared");
  const [isLabelling, setIsLabelling] = useState(false);
  if (!detail || draft === undefined) return <Pending what="the tool" error={error} retry={retry} />;
  const { summary } = detail;
  return (
    <section className="stack" aria-label={`Tool ${visible(tool)}`}>
      <ItemHeading
        server={server}
        id={{ kind: "tool", key: tool }}
        item={summary}
        badges={
          <>
            <RiskBadge {...risk} />
            <ToolFlags server={server} tool={summary} />
          </>
        }
        action={
          <span className="row row-end">
            <Button variant="quiet" icon={Tag} aria-label="Label this tool" onPress={() => setIsLabelling(true)} />
            <RuleMenu server={server} tool={tool} />
          </span>
        }
      />
      {isLabelling && <LabelDialog server={server} tool={tool} onClose={() => setIsLabelling(false)} />}
      <ToolForm
        server={server}
        tool={tool}
        schema={detail.inputSchema}
        draftKey={draftKey(server, tool)}
        draft={draft}
        running={call !== undefined && inFlight(call)}
      />
      {call && <CallOutcome key={call.id} call={call} reveal withView />}
      {call && (
        <div className="row">
          <SaveCheckButton key={call.id} call={call} />
        </div>
      )}
      <EarlierRuns server={server} tool={tool} latest={call?.id} />
    </section>
  );
}
