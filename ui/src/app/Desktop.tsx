// Composes the features into the desktop's window: a row of panes, with dialogs and toasts above them.

import { CircleAlert } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { CopyButton } from "../components/CopyButton";
import { ErrorBoundary } from "../components/ErrorBoundary";
import { Empty, ErrorNotice } from "../components/Notice";
import { ChatPane } from "../features/chat/ChatPane";
import { DropTarget } from "../features/import/DropTarget";
import { QuestionQueue } from "../features/inbox/QuestionQueue";
import menuKeys from "../features/menu/keys.json";
import { MenuCommands } from "../features/menu/MenuCommands";
import { Palette } from "../features/search/Palette";
import { KeychainBanner } from "../features/settings/Keychain";
import { deferred } from "../lib/deferred";
import { useConnection } from "../state/core";
import { readDiagnostics } from "../state/help";
import { PLACE_KEY, usePlace } from "../state/navigation";
import { useRemembered } from "../state/remembered";
import { ConfigBanner } from "./ConfigBanner";
import { CopyingBanner } from "./CopyingBanner";
import { PaneFocus } from "./PaneFocus";
import { ServerPage } from "./ServerPage";
import { Sidebar } from "./Sidebar";
import { Toasts } from "./Toasts";
import { useShownServer } from "./useShownServer";

const ActivityPage = deferred(async () => (await import("./laterPages")).ActivityPage);
const AddPage = deferred(async () => (await import("./laterPages")).AddPage);
const AppsPage = deferred(async () => (await import("./laterPages")).AppsPage);
const CleanupProgress = deferred(async () => (await import("./laterPages")).CleanupProgress);
const HelpSettings = deferred(async () => (await import("./laterPages")).HelpSettings);
const ImportPage = deferred(async () => (await import("./laterPages")).ImportPage);
const ProjectPage = deferred(async () => (await import("./laterPages")).ProjectPage);
const RegistryPage = deferred(async () => (await import("./laterPages")).RegistryPage);
const Rules = deferred(async () => (await import("./laterPages")).Rules);
const RulesPage = deferred(async () => (await import("./laterPages")).RulesPage);
const SettingsPage = deferred(async () => (await import("./laterPages")).SettingsPage);
const WaitingPage = deferred(async () => (await import("./laterPages")).WaitingPage);
const Welcome = deferred(async () => (await import("./laterPages")).Welcome);

export function Desktop(): ReactNode {
  const failure = useConnection((connection) => connection.failure);
  const connected = useConnection((connection) => connection.core !== undefined);
  if (failure) {
    return (
      <main className="shell">
        <Empty
          icon={CircleAlert}
          title="Wicket could not open"
          actions={<CopyButton variant="plain" size="normal" label="Copy diagnostics" text={readDiagnostics} />}
        >
          <ErrorNotice error={failure} />
          <p>To try again, quit Wicket and open it once more.</p>
        </Empty>
        <MenuCommands />
        <Toasts />
      </main>
    );
  }
  return connected && <Shell />;
}

function Shell(): ReactNode {
  const placeKnown = useRemembered(PLACE_KEY) !== undefined;
  const { page, server } = usePlace();
  return (
    placeKnown && (
      <div className="shell">
        <PaneFocus />
        <Sidebar />
        <main className="fill">
          <ConfigBanner />
          <KeychainBanner />
          <ErrorBoundary key={`${page}:${server}`}>
            <CurrentPage />
          </ErrorBoundary>
          <CopyingBanner />
        </main>
        <ChatPane />
        <Palette />
        <MenuCommands />
        <DropTarget />
        <QuestionQueue reviewShortcut={`Ctrl+${menuKeys.waiting}`} />
        <Toasts />
      </div>
    )
  );
}

function CurrentPage(): ReactElement {
  const { page } = usePlace();
  const server = useShownServer();
  switch (page) {
    case "server":
      return server ? <ServerPage key={server.name} server={server} /> : <Welcome />;
    case "add":
      return <AddPage />;
    case "import":
      return <ImportPage fallback={<AddPage />} />;
    case "registry":
      return <RegistryPage fallback={<AddPage />} />;
    case "waiting":
      return <WaitingPage />;
    case "activity":
      return <ActivityPage />;
    case "project":
      return <ProjectPage rulesOf={(folder) => <Rules project={folder} />} />;
    case "rules":
      return <RulesPage />;
    case "apps":
      return <AppsPage />;
    case "settings":
      return <SettingsPage cleanupProgress={<CleanupProgress />} help={<HelpSettings />} />;
  }
}
