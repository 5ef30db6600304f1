// Composes the features into the desktop's window: a row of panes, with dialogs and toasts above them.

import { CircleAlert } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { CopyButton } from "../components/CopyButton";
import { ErrorBoundary } from "../components/ErrorBoundary";
import { Empty, ErrorNotice } from "../components/Notice";
import { ActivityPage } from "../features/activity/ActivityPage";
import { CleanupProgress } from "../features/activity/CleanupProgress";
import { AppsPage } from "../features/apps/AppsPage";
import { ChatPane } from "../features/chat/ChatPane";
import { DropTarget } from "../features/import/DropTarget";
import { ImportPage } from "../features/import/ImportPage";
import { QuestionQueue } from "../features/inbox/QuestionQueue";
import { WaitingPage } from "../features/inbox/WaitingPage";
import { HelpSettings } from "../features/menu/HelpSettings";
import menuKeys from "../features/menu/keys.json";
import { MenuCommands } from "../features/menu/MenuCommands";
import { ProjectPage } from "../features/projects/ProjectPage";
import { RegistryPage } from "../features/registry/RegistryPage";
import { Rules } from "../features/rules/Rules";
import { RulesPage } from "../features/rules/RulesPage";
import { Palette } from "../features/search/Palette";
import { KeychainBanner } from "../features/settings/Keychain";
import { SettingsPage } from "../features/settings/SettingsPage";
import { useConnection } from "../state/core";
import { readDiagnostics } from "../state/help";
import { PLACE_KEY, usePlace } from "../state/navigation";
import { useRemembered } from "../state/remembered";
import { AddPage } from "./AddPage";
import { ConfigBanner } from "./ConfigBanner";
import { CopyingBanner } from "./CopyingBanner";
import { PaneFocus } from "./PaneFocus";
import { ServerPage } from "./ServerPage";
import { Sidebar } from "./Sidebar";
import { Toasts } from "./Toasts";
import { useShownServer } from "./useShownServer";
import { Welcome } from "./Welcome";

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
