// Maps a server's state to a label, a tone and a dot.

import type { ReactElement } from "react";
import type { ServerState } from "../../api";
import type { Tone } from "../../components/Badge";

export const STATES: Record<ServerState["kind"], { word: string; tone: Tone }> = {
  off: { word: "Off", tone: "neutral" },
  asleep: { word: "Asleep", tone: "neutral" },
  needs_consent: { word: "Review", tone: "attention" },
  sign_in: { word: "Sign in", tone: "attention" },
  starting: { word: "Starting", tone: "neutral" },
  ready: { word: "Ready", tone: "accent" },
  restarting: { word: "Restarting", tone: "attention" },
  failed: { word: "Failed", tone: "danger" },
};

export function StateDot({ state }: { state: ServerState }): ReactElement {
  return <span className={`state-dot state-${state.kind}`} />;
}
