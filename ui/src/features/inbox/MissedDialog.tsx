// Offers one retry of a call that an app abandoned before the user answered.

import type { ReactElement } from "react";
import { SafeButton } from "../../components/Button";
import { GuardedButton } from "../../components/GuardedButton";
import { PhraseText } from "../../components/PhraseText";
import { VisibleText } from "../../components/VisibleText";
import { Arguments } from "../../entities/call/Arguments";
import { isHarmless } from "../../entities/tool/risk";
import { CallPreview } from "./CallPreview";
import { QuestionFrame } from "./QuestionFrame";
import type { QuestionProps } from "./questionProps";

export function MissedDialog(asking: QuestionProps<"missed">): ReactElement {
  const { ask, answer } = asking;
  return (
    <QuestionFrame
      asking={asking}
      subtitle={
        <>
          The app “<VisibleText text={ask.app} />” gave up before you answered, so nothing ran. You can let it make the
          same call once within an hour. Then ask it to try again.
        </>
      }
      wide={ask.preview?.body?.kind === "change"}
      dismissal="decline"
      footer={
        <>
          <SafeButton onPress={() => answer({ kind: "decline" })}>Dismiss</SafeButton>
          <GuardedButton
            variant={isHarmless(ask.risk) ? "primary" : "danger"}
            onPress={() => answer({ kind: "proceed" })}
          >
            Allow one identical retry
          </GuardedButton>
        </>
      }
    >
      {ask.preview && ask.preview.action.length > 0 && (
        <p className="prose">
          It wanted to <PhraseText phrase={ask.preview.action} />.
        </p>
      )}
      <CallPreview preview={ask.preview}>{(back) => <Arguments json={ask.arguments} action={back} />}</CallPreview>
    </QuestionFrame>
  );
}
