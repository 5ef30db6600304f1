// How the window words a rule.

import type { Effect, Rule } from "../../api";
import type { Tone } from "../../components/Badge";
import { moment } from "../../components/format";

export const EFFECTS: Record<Effect, { word: string; tone: Tone }> = {
  allow: { word: "Allow", tone: "accent" },
  ask: { word: "Ask", tone: "attention" },
  deny: { word: "Deny", tone: "danger" },
};

/** Whom the rule covers, and for how long. */
export function reachOf(rule: Rule): string {
  if (rule.broken) return "This rule cannot be read, so it refuses every call that it might cover. Revoke it.";
  if (rule.paused) return "The server's command or URL has changed since this rule was made, so it allows nothing.";
  const whom = { person: "For your own runs", chat: "For the chat", server: "For the server", all: "For every caller" }[
    rule.origin ?? "all"
  ];
  const unchanged = rule.definitionHash === null ? "" : ", while the tool stays unchanged";
  const until = rule.expiresAt === null ? "" : `, until ${moment(rule.expiresAt)}`;
  return `${whom}${unchanged}${until}.`;
}
