// Shows the waiting questions one dialog at a time, or as a chip while the user is typing.

import { type ReactElement, useLayoutEffect } from "react";
import { useCore } from "../../state/core";
import { heldQuestions, runQueue, useQueue } from "../../state/questionQueue";
import { QuestionChip } from "./QuestionChip";
import { QuestionDialog } from "./QuestionDialog";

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
