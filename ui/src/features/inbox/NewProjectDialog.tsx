// Asks whether the folder in which an app has started is a project, and whether routine work may run there.

import type { ReactElement } from "react";
import { rpc } from "../../api";
import { SafeButton } from "../../components/Button";
import { GuardedButton } from "../../components/GuardedButton";
import { VisibleText } from "../../components/VisibleText";
import { titleOfApp } from "../../entities/session/labels";
import { useAction } from "../../state/useAction";
import { QuestionFrame } from "./QuestionFrame";
import type { QuestionProps } from "./questionProps";
import { RoutineReach } from "./RoutineReach";

export function NewProjectDialog(asking: QuestionProps<"new_project">): ReactElement {
  const { ask, answer } = asking;
  // The folder is added by a command, so that a failure shows here. The core then withdraws the question.
  const { busy, error, run } = useAction();
  const accept = (): void => run(() => rpc("add_project", { folder: ask.folder, servers: null }));
  const allowRoutine = (): void => run(() => rpc("accept_for_routine_work", { folder: ask.folder }));
  return (
    <QuestionFrame
      asking={{ ...asking, error: error ?? asking.error }}
      subtitle={
        <>
          <VisibleText text={titleOfApp(ask.app)} /> has started there. Your servers will run in this folder for it, and
          for any other app that works there.
        </>
      }
      dismissal="cancel"
      footer={
        <>
          <SafeButton onPress={() => answer({ kind: "decline" })}>No</SafeButton>
          <GuardedButton variant="plain" isPending={busy} onPress={accept}>
            Ask each time
          </GuardedButton>
          <GuardedButton isPending={busy} onPress={allowRoutine}>
            Allow routine work
          </GuardedButton>
        </>
      }
    >
      <RoutineReach />
    </QuestionFrame>
  );
}
