// Puts into words who works in a session, and how it stands.

import { APP_TITLES, type AppLink, type SessionSummary } from "../../api";
import type { Tone } from "../../components/Badge";

const LINKS: Record<AppLink, string> = { attached: "Attached", headless: "Headless", http: "Over HTTP" };

export function titleOfApp(name: string | null): string {
  return name === null ? "An app" : (APP_TITLES.get(name) ?? name);
}

/** Returns who works in the session, and what sets it apart from their others. */
export function namesOf({ kind, name, projectName }: SessionSummary): { who: string; which: string } {
  const place = projectName ?? "";
  switch (kind) {
    case "person":
      return { who: "You", which: place };
    case "app":
      return { who: titleOfApp(name), which: place };
    case "chat":
      return { who: "Chat", which: [name ?? "(deleted)", place].filter(Boolean).join(" · ") };
    case "script":
      return { who: "Script", which: [name, place].filter(Boolean).join(" · ") };
  }
}

export function titleOfSession({ kind, name, projectName }: SessionSummary): string {
  const who = {
    person: "Your runs",
    app: titleOfApp(name),
    chat: name === null ? "A deleted chat" : `The chat “${name}”`,
    script: `The script “${name}”`,
  }[kind];
  return projectName === null ? who : `${who} in ${projectName}`;
}

export function isPaused({ paused, canGoOn }: SessionSummary): boolean {
  return paused && canGoOn;
}

export function stateOf(session: SessionSummary): { word: string; tone: Tone } | undefined {
  const { kind, link, now, endedAt } = session;
  if (isPaused(session)) return { word: "Paused", tone: "attention" };
  if (!now) return endedAt === null ? undefined : { word: "Ended", tone: "neutral" };
  if (kind === "script") return { word: link === "headless" ? "Open in the background" : "Open", tone: "accent" };
  return { word: link === null ? "Working" : LINKS[link], tone: "accent" };
}

/** The time under which a session is listed: its start while it works, and afterwards its latest call. */
export function listedAt({ now, startedAt, lastCallAt }: SessionSummary): number {
  return now ? startedAt : (lastCallAt ?? startedAt);
}
