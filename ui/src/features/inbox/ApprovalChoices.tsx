// Offers the choices of how far an approval reaches.

import type { ReactNode } from "react";
import type { Approval, Scope } from "../../api";
import { Button } from "../../components/Button";
import { PhraseText } from "../../components/PhraseText";
import { RadioGroup } from "../../components/RadioGroup";

/** These choices make a rule for the caller that asked, and for no other. */
const FOR_ASKER: Scope[] = ["folder", "tool"];

type Props = { ask: Approval; scope: Scope; onChange: (scope: Scope) => void; onAnotherRule: () => void };

export function ApprovalChoices({ ask, scope, onChange, onAnotherRule }: Props): ReactNode {
  const { choices, origin } = ask;
  if (choices.length < 2) return null;
  const options = choices.map(({ scope, label, detail }) => {
    const isForAsker = FOR_ASKER.includes(scope) && (origin === "app" || origin === "view");
    const content = (
      <>
        <PhraseText phrase={label} />{" "}
        {(detail.length > 0 || isForAsker) && (
          <span className="dim choice-detail">
            {isForAsker && `For this ${origin} alone. `}
            <PhraseText phrase={detail} />
          </span>
        )}
      </>
    );
    return { id: scope, label: scope, content };
  });
  return (
    <div className="choices approval-choices">
      <RadioGroup aria-label="How far this reaches" options={options} value={scope} onChange={onChange} />
      {!choices.some(({ scope }) => scope === "remember") && (
        <Button variant="link" size="small" onPress={onAnotherRule}>
          Another rule…
        </Button>
      )}
    </div>
  );
}
