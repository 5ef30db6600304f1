// Asks the user to confirm a command that waits in a terminal.

import type { ReactElement } from "react";
import { SafeButton } from "../../components/Button";
import { GuardedButton } from "../../components/GuardedButton";
import { Notice } from "../../components/Notice";
import { VisibleText } from "../../components/VisibleText";
import { QuestionFrame } from "./QuestionFrame";
import type { QuestionProps } from "./questionProps";

export function CommandDialog(asking: QuestionProps<"command">): ReactElement {
  const { ask, answer } = asking;
  return (
    <QuestionFrame
      asking={asking}
      subtitle="It waits in a terminal. Only commands that Wicket knows to be harmless run without asking."
      dismissal="decline"
      footer={
        <>
          <SafeButton onPress={() => answer({ kind: "decline" })}>Refuse</SafeButton>
          <GuardedButton onPress={() => answer({ kind: "proceed" })}>Run it</GuardedButton>
        </>
      }
    >
      <pre className="code-block command-typed">
        <VisibleText text={ask.line} />
      </pre>
      <Notice tone="attention">If you did not type this, a connected app may have.</Notice>
      {ask.effects.length > 0 && (
        <section className="card command-effects" aria-label="What it will do">
          <h3 className="card-header">What it will do</h3>
          <ul>
            {ask.effects.map((effect, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: The list never changes, and may hold one call twice.
              <li key={index}>
                <VisibleText className="mono prose" text={effect} />
              </li>
            ))}
          </ul>
        </section>
      )}
    </QuestionFrame>
  );
}
