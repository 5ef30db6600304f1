// Shows waiting questions as a chip while the user is typing. The chip never takes the focus.

import type { ReactElement } from "react";
import { VisuallyHidden } from "react-aria-components";
import { createPortal } from "react-dom";
import type { Question } from "../../api";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { PhraseText } from "../../components/PhraseText";
import { VisibleText } from "../../components/VisibleText";
import { titleOfApp } from "../../entities/session/labels";
import { localKeys } from "../../lib/shortcuts";
import { openQuestion } from "../../state/questionQueue";
import { Headline } from "./Headline";

function Summary({ server, ask }: Question): ReactElement {
  const headline = <Headline server={server} ask={ask} />;
  if (ask.kind !== "approval" || ask.origin !== "app") return headline;
  const app = <VisibleText text={titleOfApp(ask.asker)} />;
  return ask.preview?.action.length ? (
    <>
      {app} wants to <PhraseText phrase={ask.preview.action} />
    </>
  ) : (
    <>
      <span className="dim">{app} asks: </span>
      {headline}
    </>
  );
}

export function QuestionChip({ questions, shortcut }: { questions: Question[]; shortcut: string }): ReactElement {
  const [first] = questions;
  return createPortal(
    // A live region must exist before its text does. The top-layer attribute keeps it usable above a dialog.
    <div aria-live="polite" aria-atomic data-react-aria-top-layer>
      {first && (
        <section aria-label="A question is waiting" className="row question-chip">
          <Badge tone="attention">
            {questions.length}
            <VisuallyHidden elementType="span"> waiting for you:</VisuallyHidden>
          </Badge>
          <span className="truncate">
            <Summary {...first} />
          </span>
          {/* The focus stays in the user's field, so that the dialog returns it there on closing. */}
          <Button variant="link" shortcut={shortcut} preventFocusOnPress onPress={() => openQuestion(first.id)}>
            Review
          </Button>
          <VisuallyHidden>Press {localKeys(shortcut)} to review it.</VisuallyHidden>
        </section>
      )}
    </div>,
    document.body,
  );
}
