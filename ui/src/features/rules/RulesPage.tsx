// Every standing rule, each with a way to revoke it.

import { ShieldCheck } from "lucide-react";
import type { ReactElement } from "react";
import type { Rule } from "../../api";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { Empty } from "../../components/Notice";
import { Column, Page } from "../../components/Page";
import { VisibleText } from "../../components/VisibleText";
import { useCore } from "../../state/core";
import { send } from "../../state/toasts";
import { ToolName } from "../inbox/Headline";
import { EFFECTS, reachOf } from "./words";

export function RulesPage(): ReactElement {
  const rules = useCore((core) => core.rules);
  return (
    <Page title="Rules">
      {rules.length === 0 ? (
        <Empty icon={ShieldCheck} title="No rules yet">
          Your own runs of harmless tools go ahead, and everything else asks. Make a rule from the menu on a tool's
          page, or when you are asked.
        </Empty>
      ) : (
        <Column>
          <p className="dim">Where several rules cover a call, Deny comes before Ask, and Ask before Allow.</p>
          <ul className="card" aria-label="Rules">
            {rules.map((rule) => (
              <RuleRow key={rule.id} rule={rule} />
            ))}
          </ul>
        </Column>
      )}
    </Page>
  );
}

function RuleRow({ rule }: { rule: Rule }): ReactElement {
  const { id, effect, server, tool, conditions, paused, broken } = rule;
  const readOnly = conditions.some((condition) => condition.kind === "read_only");
  return (
    <li className="card-row">
      <span className="row rule-effect">
        <Badge tone={EFFECTS[effect].tone}>{EFFECTS[effect].word}</Badge>
      </span>
      <div id={`rule-${id}`}>
        <p>
          {tool === null ? `Every ${readOnly ? "read-only " : ""}tool` : <ToolName name={tool} />} on{" "}
          <strong>
            <VisibleText text={server} />
          </strong>
          {tool !== null && readOnly && ", if read-only"}
        </p>
        <p className="field-description">{reachOf(rule)}</p>
      </div>
      {broken ? <Badge tone="danger">Broken</Badge> : paused && <Badge tone="attention">Paused</Badge>}
      <Button aria-describedby={`rule-${id}`} onPress={() => send("remove_rule", { id })}>
        Revoke
      </Button>
    </li>
  );
}
