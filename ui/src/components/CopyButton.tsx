// Copies a text, and says so for a moment.

import { type ReactElement, useEffect, useState } from "react";
import { Button } from "./Button";

const NOTICE_MS = 2000;

export function CopyButton({ text }: { text: string }): ReactElement {
  const [outcome, setOutcome] = useState<"Copied" | "Could not copy">();
  useEffect(() => {
    if (!outcome) return;
    const timer = setTimeout(() => setOutcome(undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [outcome]);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      setOutcome("Could not copy");
    }
  }

  return (
    <Button variant="quiet" size="small" isDisabled={text === ""} onPress={copy}>
      <span aria-live="polite">{outcome ?? "Copy"}</span>
    </Button>
  );
}
