// Asks whether the folder in which an app has started is a project.

import type { ReactElement } from "react";
import { rpc } from "../../api";
import { SafeButton } from "../../components/Button";
import { GuardedButton } from "../../components/GuardedButton";
import { VisibleText } from "../../components/VisibleText";
import { useAction } from "../../state/useAction";
import { QuestionFrame } from "./QuestionFrame";
import type { QuestionProps } from "./questionProps";

export function NewProjectDialog(asking: QuestionProps<"new_project">): ReactElement {
  const { ask, answer } = asking;
  // The folder is added by a command, so that a failure shows here. The core then withdraws the question.
  const { busy, error, run } = useAction();
  const accept = (): void => run(() => rpc("add_project", { folder: ask.folder, servers: null }));
  return (
    <QuestionFrame
      asking={{ ...asking, error: error ?? asking.error }}
      subtitle={
        <>
          <VisibleText text={ask.app} /> has started there. Your servers will run in this folder for it, and for any
          other app that works there.
        </>
      }
      dismissal="decline"
      footer={
        <>
          <SafeButton onPress={() => answer({ kind: "decline" })}>No</SafeButton>
          <GuardedButton isPending={busy} onPress={accept}>
            Accept
          </GuardedButton>
        </>
      }
    >
      <p>
        Servers that follow the project get this folder and all that is in it. Your rules still decide what may run.
      </p>
    </QuestionFrame>
  );
}
