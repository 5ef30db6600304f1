// What Ctrl+K can do besides opening a thing, and how typed words find it.

import type { ServerView } from "../../api";
import { openPage, openServer, type Page, type ServerTab } from "../../state/navigation";
import { send } from "../../state/toasts";
import { openImport, pickImport } from "../import/pending";
import { copyDiagnostics, openAbout, openLogFolder, openShortcuts } from "../menu/commands";
import { openRegistry } from "../registry/opening";

export type Action = { name: string; detail: string; run: () => void };

const page = (id: Page, name: string, detail: string): Action => ({ name, detail, run: () => openPage(id) });

export const PAGE_ACTIONS: Action[] = [
  page("add", "Add a server", "Paste a snippet, or fill in a form"),
  {
    name: "Import from other apps",
    detail: "Servers found on this computer",
    run: () => openImport({ kind: "found" }),
  },
  { name: "Import a file or bundle", detail: "Any app's settings, or a .mcpb file", run: pickImport },
  { name: "Browse the registry", detail: "Find a published server", run: openRegistry },
  page("waiting", "Waiting for you", "Approvals and questions"),
  page("activity", "Activity", "Every call, with its arguments and result"),
  page("rules", "Rules", "What may run without asking"),
  page("apps", "Connected apps", "Your servers in other AI apps, through the gateway"),
  page("settings", "Settings", "Models, secrets and addresses"),
  { name: "Keyboard shortcuts", detail: "Every key that Wicket knows", run: openShortcuts },
  { name: "Copy diagnostics", detail: "For a bug report, with secrets masked", run: copyDiagnostics },
  { name: "Open log folder", detail: "Wicket's own log", run: openLogFolder },
  { name: "About Wicket", detail: "Version, licence and folders", run: openAbout },
];

export function serverActions({ name, state }: ServerView): Action[] {
  const tab = (id: ServerTab, title: string, detail: string): Action => ({
    name: `${title} ${name}`,
    detail,
    run: () => openServer(name, id),
  });
  const command = (verb: string, id: "start_server" | "stop_server" | "restart_server"): Action => ({
    name: `${verb} ${name}`,
    detail: `${verb}s the server`,
    run: () => send(id, { name }),
  });
  const isOff = state.kind === "off" || state.kind === "needs_consent";
  return [
    ...(isOff
      ? [command("Start", "start_server")]
      : [command("Restart", "restart_server"), command("Stop", "stop_server")]),
    tab("traffic", "Traffic of", "Its messages, as they travelled"),
    tab("log", "Log of", "Its log messages and stderr"),
    tab("about", "About", "Its facts, and the check for authors"),
    tab("setup", "Setup of", "Edit, rename or remove it"),
  ];
}

const FILLERS = new Set(["a", "of", "for", "the", "from"]);
const wordsOf = (text: string): string[] => text.toLowerCase().split(/\s+/).filter(Boolean);

/** Each typed word must begin a word of the name. `named` are those of which no word was left out. */
export function findActions(actions: Action[], query: string): { named: Action[]; partly: Action[] } {
  const typed = wordsOf(query);
  const found = actions.filter(({ name }) =>
    typed.every((start) => wordsOf(name).some((word) => word.startsWith(start))),
  );
  const isNamed = ({ name }: Action): boolean =>
    wordsOf(name).every((word) => FILLERS.has(word) || typed.includes(word));
  return { named: found.filter(isNamed), partly: found.filter((action) => !isNamed(action)) };
}
