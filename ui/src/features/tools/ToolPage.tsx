// One tool: what it is, its form, and its latest run.

import { type ReactElement, useState } from "react";
import type { ToolSummary } from "../../api";
import { Button } from "../../components/Button";
import { Pending } from "../../components/Notice";
import { VisibleText, visible } from "../../components/VisibleText";
import { useCore } from "../../state/core";
import { inFlight } from "../../state/reducer";
import { useRemembered } from "../../state/remembered";
import { useReply } from "../../state/requests";
import { CallOutcome } from "../calls/CallOutcome";
import { RuleMenu } from "../rules/RuleMenu";
import { RiskBadge } from "./RiskBadge";
import { ToolForm } from "./ToolForm";

type Props = { server: string; tool: string; revision: number };

export function ToolPage({ server, tool, revision }: Props): ReactElement {
  const { reply: detail, error, retry } = useReply("get_tool", { server, tool }, revision);
  const draftKey = `draft:${JSON.stringify([server, tool])}`;
  const draft = useRemembered(draftKey);
  const call = useCore(({ calls }) =>
    calls.findLast((call) => call.server === server && call.tool === tool && call.origin === "person"),
  );
  if (!detail || draft === undefined) return <Pending what="the tool" error={error} retry={retry} />;
  return (
    <section className="stack" aria-label={`Tool ${visible(tool)}`}>
      <Heading server={server} summary={detail.summary} />
      <ToolForm
        server={server}
        tool={tool}
        schema={detail.inputSchema}
        draftKey={draftKey}
        draft={draft}
        running={call !== undefined && inFlight(call)}
      />
      {call && <CallOutcome key={call.id} call={call} reveal />}
    </section>
  );
}

const FOLDED = { characters: 420, lines: 4 };

function Heading({ server, summary }: { server: string; summary: ToolSummary }): ReactElement {
  const { name, title, risk } = summary;
  const description = summary.description.trim();
  const long = description.length > FOLDED.characters || description.split("\n").length > FOLDED.lines;
  const [unfolded, setUnfolded] = useState(false);
  return (
    <header className="tool-heading">
      <div className="tool-names">
        <h2>
          <VisibleText text={title ?? name} />
        </h2>
        {title !== null && title !== name && <VisibleText className="mono dim" text={name} />}
        <RiskBadge risk={risk} />
      </div>
      <RuleMenu server={server} tool={name} risk={risk} />
      {description && (
        <div className="tool-description">
          <p className={long && !unfolded ? "dim prose folded" : "dim prose"}>
            <VisibleText text={description} />
          </p>
          {long && (
            <Button variant="link" size="small" aria-expanded={unfolded} onPress={() => setUnfolded(!unfolded)}>
              {unfolded ? "Show less" : "Show all"}
            </Button>
          )}
        </div>
      )}
    </header>
  );
}
