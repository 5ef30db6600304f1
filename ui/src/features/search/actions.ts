// Lists the palette's actions, and matches them against typed words.

import {
  AppWindow,
  ArrowLeftRight,
  ClipboardCopy,
  FileUp,
  FolderOpen,
  History,
  Import,
  Inbox,
  Info,
  Keyboard,
  Layers,
  Library,
  ListChecks,
  Logs,
  type LucideIcon,
  Play,
  Plus,
  RotateCw,
  Settings,
  ShieldCheck,
  Square,
} from "lucide-react";
import type { ServerView } from "../../api";
import { openImport, pickImport } from "../../entities/import/pending";
import { copyDiagnostics, openAbout, openLogFolder, openShortcuts } from "../../state/help";
import { openPage, openServer, type Page, type ServerTab } from "../../state/navigation";
import { openRegistry } from "../../state/registry";
import { send } from "../../state/toasts";

export type Action = { icon: LucideIcon; name: string; detail: string; run: () => void };

const page = (id: Page, icon: LucideIcon, name: string, detail: string): Action => ({
  icon,
  name,
  detail,
  run: () => openPage(id),
});

export const PAGE_ACTIONS: Action[] = [
  page("add", Plus, "Add a server", "Paste a snippet, or fill in a form"),
  {
    icon: Import,
    name: "Import from other apps",
    detail: "Servers found on this computer",
    run: () => openImport({ kind: "found" }),
  },
  { icon: FileUp, name: "Import a file or bundle", detail: "Any app's settings, or a .mcpb file", run: pickImport },
  { icon: Library, name: "Browse the registry", detail: "Find a published server", run: openRegistry },
  page("waiting", Inbox, "Waiting for you", "Approvals and questions"),
  page("activity", History, "Activity", "Every call, with its arguments and result"),
  page("rules", ShieldCheck, "Rules", "What may run without asking"),
  page("apps", AppWindow, "Connected apps", "Your servers in other AI apps, through the gateway"),
  page("settings", Settings, "Settings", "Models, secrets and addresses"),
  { icon: Keyboard, name: "Keyboard shortcuts", detail: "Every key that Wicket knows", run: openShortcuts },
  {
    icon: ClipboardCopy,
    name: "Copy diagnostics",
    detail: "For a bug report, with secrets masked",
    run: copyDiagnostics,
  },
  { icon: FolderOpen, name: "Open log folder", detail: "Wicket's own log", run: openLogFolder },
  { icon: Info, name: "About Wicket", detail: "Version, licence and folders", run: openAbout },
];

export function serverActions({ name, state }: ServerView): Action[] {
  const tab = (id: ServerTab, icon: LucideIcon, title: string, detail: string): Action => ({
    icon,
    name: `${title} ${name}`,
    detail,
    run: () => openServer(name, id),
  });
  const command = (verb: string, icon: LucideIcon, id: "start_server" | "stop_server" | "restart_server"): Action => ({
    icon,
    name: `${verb} ${name}`,
    detail: `${verb}s the server`,
    run: () => send(id, { name }),
  });
  const isOff = state.kind === "off" || state.kind === "needs_consent";
  return [
    ...(isOff
      ? [command("Start", Play, "start_server")]
      : [command("Restart", RotateCw, "restart_server"), command("Stop", Square, "stop_server")]),
    tab("traffic", ArrowLeftRight, "Traffic of", "Its messages, as they travelled"),
    tab("log", Logs, "Log of", "Its log messages and stderr"),
    tab("instances", Layers, "Instances of", "Its processes, and whom each serves"),
    tab("checks", ListChecks, "Checks", "Its saved checks"),
    tab("about", Info, "About", "Its facts, and a test of its start"),
    tab("setup", Settings, "Setup of", "Edit, rename or remove it"),
  ];
}

const FILLERS = new Set(["a", "of", "for", "the", "from"]);
const wordsOf = (text: string): string[] => text.toLowerCase().split(/\s+/).filter(Boolean);

/**
 * Finds the actions in whose name each typed word starts a word. `named` holds those typed in full, and `partly` the
 * rest.
 */
export function findActions<Named extends { name: string }>(
  actions: Named[],
  query: string,
): { named: Named[]; partly: Named[] } {
  const typed = wordsOf(query);
  const found = actions.filter(({ name }) =>
    typed.every((start) => wordsOf(name).some((word) => word.startsWith(start))),
  );
  const isNamed = ({ name }: Named): boolean =>
    wordsOf(name).every((word) => FILLERS.has(word) || typed.includes(word));
  return { named: found.filter(isNamed), partly: found.filter((action) => !isNamed(action)) };
}
