// Shows a button that grants something. It is disabled at first, so that a key or click meant for something else cannot
// press it.

import { type ReactElement, useEffect, useState } from "react";
import { GUARD_MS } from "../lib/inputGuard";
import { Button, type ButtonProps } from "./Button";

/** The guard starts again whenever `subject` changes. */
export function useGuardPassed(subject?: unknown): boolean {
  const [passed, setPassed] = useState<{ subject: unknown }>();
  useEffect(() => {
    const timer = setTimeout(() => setPassed({ subject }), GUARD_MS);
    return () => clearTimeout(timer);
  }, [subject]);
  return passed !== undefined && passed.subject === subject;
}

/** `subject` is what the button grants, if that can change while it is shown. */
export function GuardedButton({ isDisabled, subject, ...props }: ButtonProps & { subject?: unknown }): ReactElement {
  const passed = useGuardPassed(subject);
  return <Button variant="primary" {...props} isDisabled={isDisabled || !passed} />;
}
