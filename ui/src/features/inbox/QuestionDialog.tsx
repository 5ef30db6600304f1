// Shows the dialog for one question, with the controls that go through the queue.

import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactElement, useState } from "react";
import { type Answer, type FieldError, type Question, rpc } from "../../api";
import { Button } from "../../components/Button";
import { openQuestion, postpone } from "../../state/questionQueue";
import { useAction } from "../../state/useAction";
import { ApprovalDialog } from "./ApprovalDialog";
import { CommandDialog } from "./CommandDialog";
import { ConsentQuestion } from "./ConsentQuestion";
import { FormDialog } from "./FormDialog";
import { HostDialog } from "./HostDialog";
import { LinkDialog, LinkOpenedDialog } from "./LinkDialogs";
import { MissedDialog } from "./MissedDialog";
import { NewAppDialog } from "./NewAppDialog";
import { NewProjectDialog } from "./NewProjectDialog";
import { SamplingDialog } from "./SamplingDialog";
import { SignInDialog, SigningInDialog } from "./SignInDialogs";
import { ViewRequestDialog } from "./ViewRequestDialog";

type Props = { question: Question; questions: Question[] };

export function QuestionDialog({ question, questions }: Props): ReactElement {
  const { id, server, ask } = question;
  const { error, run } = useAction();
  const [fieldErrors, setFieldErrors] = useState<FieldError[]>([]);
  const answer = (answer: Answer): void => run(() => rpc("answer", { id, answer }).then(setFieldErrors));
  const corner = <QueueControls question={question} questions={questions} />;
  const asking = { id, server, corner, answer, error, fieldErrors };
  switch (ask.kind) {
    case "approval":
      return <ApprovalDialog {...asking} ask={ask} />;
    case "host":
      return <HostDialog {...asking} ask={ask} />;
    case "form":
      return <FormDialog {...asking} ask={ask} />;
    case "link":
      return <LinkDialog {...asking} ask={ask} />;
    case "link_opened":
      return <LinkOpenedDialog {...asking} ask={ask} />;
    case "sampling":
      return <SamplingDialog {...asking} ask={ask} />;
    case "sign_in":
      return <SignInDialog {...asking} ask={ask} />;
    case "signing_in":
      return <SigningInDialog {...asking} ask={ask} />;
    case "new_app":
      return <NewAppDialog {...asking} ask={ask} />;
    case "new_project":
      return <NewProjectDialog {...asking} ask={ask} />;
    case "missed":
      return <MissedDialog {...asking} ask={ask} />;
    case "command":
      return <CommandDialog {...asking} ask={ask} />;
    case "view":
      return <ViewRequestDialog {...asking} ask={ask} />;
    case "consent":
      return <ConsentQuestion {...asking} ask={ask} />;
  }
}

function QueueControls({ question, questions }: Props): ReactElement {
  const index = questions.indexOf(question);
  const turn = (step: number): void => openQuestion((questions.at((index + step) % questions.length) ?? question).id);
  return (
    <div className="row push queue">
      {questions.length > 1 && (
        <>
          <Button
            variant="quiet"
            size="small"
            icon={ChevronLeft}
            aria-label="Previous question"
            onPress={() => turn(-1)}
          />
          <span className="dim">
            {index + 1} of {questions.length} waiting
          </span>
          <Button variant="quiet" size="small" icon={ChevronRight} aria-label="Next question" onPress={() => turn(1)} />
        </>
      )}
      <Button variant="quiet" size="small" onPress={() => postpone(questions)}>
        Later
      </Button>
    </div>
  );
}
