// Asks whether a server may start with the settings shown.

import { type ReactElement, type ReactNode, useState } from "react";
import type { ApiError, LaunchReview } from "../../api";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { GuardedButton } from "../../components/GuardedButton";
import { ErrorNotice } from "../../components/Notice";
import { VisibleText } from "../../components/VisibleText";
import { LaunchBadge, LaunchDetails, ReadOnlyChoice } from "./LaunchDetails";

type Props = {
  name: string;
  review: LaunchReview;
  why: string;
  /** Goes at the end of the dialog's top row. */
  corner?: ReactNode;
  error?: ApiError;
  onStart: (allowReadOnly: boolean) => void;
  onDecline: () => void;
};

export function ConsentDialog({ name, review, why, corner, error, onStart, onDecline }: Props): ReactElement {
  const [allowReadOnly, setAllowReadOnly] = useState(false);
  return (
    <Dialog
      top={
        <>
          <LaunchBadge launch={review.launch} />
          {corner}
        </>
      }
      title={
        <>
          Start <VisibleText text={name} />?
        </>
      }
      subtitle={why}
      onEscape={onDecline}
      footer={
        <>
          <Button autoFocus onPress={onDecline}>
            Not now
          </Button>
          <GuardedButton onPress={() => onStart(allowReadOnly)}>Start</GuardedButton>
        </>
      }
    >
      <LaunchDetails review={review} />
      <ReadOnlyChoice isSelected={allowReadOnly} onChange={setAllowReadOnly} />
      <ErrorNotice error={error} />
    </Dialog>
  );
}
