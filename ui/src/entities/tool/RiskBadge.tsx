// Shows the risk that a tool's own annotations declare, or the person's label.

import type { ReactElement } from "react";
import type { Risk } from "../../api";
import { Badge, type Tone } from "../../components/Badge";

const RISKS: Record<Risk, { word: string; tone: Tone; meaning: string }> = {
  read_only: { word: "Read-only", tone: "accent", meaning: "The server says that it changes nothing." },
  writes: { word: "Writes", tone: "attention", meaning: "The server says that it changes things but destroys none." },
  destructive: { word: "Destructive", tone: "danger", meaning: "The server says that it may delete or overwrite." },
  undeclared: { word: "Undeclared", tone: "danger", meaning: "The server does not say, so it counts as destructive." },
};

export function RiskBadge({ risk, isLabelled }: { risk: Risk; isLabelled?: boolean }): ReactElement {
  const { word, tone, meaning } = RISKS[risk];
  return (
    <Badge tone={tone} title={isLabelled ? "You have labelled it so." : meaning}>
      {isLabelled ? `${word}, by your label` : word}
    </Badge>
  );
}
