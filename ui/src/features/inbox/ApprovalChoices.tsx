// Offers the choices of how far an approval reaches.

import type { ReactNode } from "react";
import type { Approval, Scope } from "../../api";
import { PhraseText } from "../../components/PhraseText";
import { RadioGroup } from "../../components/RadioGroup";

const SCOPES: Record<Scope, string> = {
  once: "Only this time",
  chat: "For this chat",
  view: "This tool while this view is open",
  hour: "For an hour",
  folder: "Always, when",
  equals: "Always, when",
  tool: "Always, while this tool stays unchanged",
  read_only: "Always, for this server's read-only tools",
  own_runs: "Always, for my own runs on this server",
};

function scopeWords(scope: Scope, ask: Approval): ReactNode {
  const conditions = scope === "folder" ? ask.folderRule : scope === "equals" ? ask.equalsRule : [];
  return (
    <>
      {SCOPES[scope]} <PhraseText phrase={conditions} />
    </>
  );
}

type Props = { ask: Approval; scope: Scope; onChange: (scope: Scope) => void };

export function ApprovalChoices({ ask, scope, onChange }: Props): ReactNode {
  return (
    ask.scopes.length > 1 && (
      <div className="choices">
        <RadioGroup
          aria-label="How far this reaches"
          options={ask.scopes.map((id) => ({ id, label: SCOPES[id], content: scopeWords(id, ask) }))}
          value={scope}
          onChange={onChange}
        />
        {(ask.origin === "app" || ask.origin === "view") && (
          <p className="field-description">Your answer covers this {ask.origin} alone.</p>
        )}
      </div>
    )
  );
}
