// Asks whether a call may be sent, and how far that answer reaches.

import { type ReactElement, useState } from "react";
import type { Scope } from "../../api";
import { Button } from "../../components/Button";
import { GuardedButton } from "../../components/GuardedButton";
import { RadioGroup } from "../../components/RadioGroup";
import { visible } from "../../components/VisibleText";
import { Arguments } from "../calls/Arguments";
import { ORIGINS } from "../calls/words";
import type { Asking } from "./asking";
import { QuestionFrame } from "./QuestionFrame";

const SCOPES: Record<Scope, string> = {
  once: "Only this time",
  chat: "For this chat",
  hour: "For an hour",
  folder: "Always, inside this folder",
  equals: "Always, for this place",
  read_only: "Always, for this server's read-only tools",
  tool: "Always, while this tool stays unchanged",
  own_runs: "Always, for my own runs on this server",
};

export function ApprovalDialog(asking: Asking<"approval">): ReactElement {
  const { ask, answer } = asking;
  const [scope, setScope] = useState<Scope>("once");
  const harmless = ask.risk === "read_only" || ask.risk === "writes";
  return (
    <QuestionFrame
      asking={asking}
      subtitle={`Asked by ${ORIGINS[ask.origin]}. ${visible(ask.reason)}`}
      dismissal="decline"
      footer={
        <>
          <Button autoFocus shortcut="Esc" onPress={() => answer({ kind: "decline" })}>
            Deny
          </Button>
          <GuardedButton variant={harmless ? "primary" : "danger"} onPress={() => answer({ kind: "allow", scope })}>
            Allow
          </GuardedButton>
        </>
      }
    >
      <Arguments json={ask.arguments} />
      {ask.scopes.length > 1 && (
        <RadioGroup
          aria-label="How far this reaches"
          options={ask.scopes.map((id) => ({ id, label: SCOPES[id] }))}
          value={scope}
          onChange={setScope}
        />
      )}
    </QuestionFrame>
  );
}
