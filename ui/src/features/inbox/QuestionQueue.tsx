// Shows the waiting questions one dialog at a time, or as a chip while the user is typing.

import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactElement, useLayoutEffect, useState } from "react";
import { type Answer, type FieldError, type Question, rpc } from "../../api";
import { Button } from "../../components/Button";
import { useCore } from "../../state/core";
import { heldQuestions, openQuestion, postpone, runQueue, useQueue } from "../../state/questionQueue";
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
import { QuestionChip } from "./QuestionChip";
import { SamplingDialog } from "./SamplingDialog";
import { SignInDialog, SigningInDialog } from "./SignInDialogs";
import { ViewRequestDialog } from "./ViewRequestDialog";

/** `reviewShortcut` names the keys that open the question in the chip. The menu binds them. */
export function QuestionQueue({ reviewShortcut }: { reviewShortcut: string }): ReactElement {
  useLayoutEffect(runQueue, []);
  const questions = useCore((core) => core.questions);
  const queue = useQueue();
  const question = questions.find(({ id }) => id === queue.shown);
  return (
    <>
      {/* The key resets the focus, the input guard and the choices for each question. */}
      {question && <QuestionDialog key={question.id} question={question} questions={questions} />}
      <QuestionChip questions={heldQuestions(questions, queue)} shortcut={reviewShortcut} />
    </>
  );
}

type Props = { question: Question; questions: Question[] };

function QuestionDialog({ question, questions }: Props): ReactElement {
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
