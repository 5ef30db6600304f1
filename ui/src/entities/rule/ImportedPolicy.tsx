// Shows in words a rule or a hook that comes from another app's settings.

import type { ReactElement } from "react";
import type { Described, RuleDraft, Suggestion } from "../../api";
import { Badge } from "../../components/Badge";
import { PhraseText } from "../../components/PhraseText";
import { VisibleText } from "../../components/VisibleText";
import { EFFECTS } from "./labels";

export function RulePhrase({ effect, words }: Described<RuleDraft>): ReactElement {
  return (
    <>
      <Badge tone={EFFECTS[effect].tone}>{EFFECTS[effect].word}</Badge> <PhraseText phrase={words.covers} />
    </>
  );
}

export function OfferPhrase({ offer }: { offer: Suggestion }): ReactElement {
  if (offer.kind === "rule") return <RulePhrase {...offer.rule} />;
  const { words, command } = offer.hook;
  return (
    <>
      <Badge tone="attention">Hook</Badge> <PhraseText phrase={words.covers} />: first run{" "}
      <VisibleText className="mono prose" text={command} />
    </>
  );
}
