// A word on a tint, for state or risk.

import type { ReactElement, ReactNode } from "react";
import "./controls.css";

export type Tone = "neutral" | "accent" | "attention" | "danger";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactElement {
  return <span className={`badge tone-${tone}`}>{children}</span>;
}
