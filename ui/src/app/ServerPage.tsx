// Shows one server's page: its header, and a tab for each feature.

import type { ReactElement } from "react";
import { Tab, TabList, TabPanel, Tabs } from "react-aria-components";
import type { ServerView } from "../api";
import { Badge } from "../components/Badge";
import { Button } from "../components/Button";
import { Page } from "../components/Page";
import { VisibleText } from "../components/VisibleText";
import { ConfinementBadge } from "../entities/launch/Confinement";
import { needsProject, runningCount } from "../entities/server/instances";
import { ProjectSelect } from "../entities/server/ProjectSelect";
import { STATES } from "../entities/server/StateDot";
import { useFirstListing } from "../entities/server/useFirstListing";
import { AboutTab } from "../features/about/AboutTab";
import { ChecksTab } from "../features/checks/ChecksTab";
import { WatchBar } from "../features/checks/WatchBar";
import { InstancesTab } from "../features/instances/InstancesTab";
import { LogTab } from "../features/log/LogTab";
import { NetworkTab } from "../features/network/NetworkTab";
import { PromptsTab } from "../features/prompts/PromptsTab";
import { ResourcesTab } from "../features/resources/ResourcesTab";
import { ChangedToolsBanner } from "../features/rules/ChangedTools";
import { SetupTab } from "../features/servers/SetupTab";
import { SignOutButton } from "../features/servers/SignOutButton";
import { ToolsTab } from "../features/tools/ToolsTab";
import { TrafficTab } from "../features/traffic/TrafficTab";
import { openServer, type ServerTab, usePlace } from "../state/navigation";
import { send } from "../state/toasts";

export function ServerPage({ server }: { server: ServerView }): ReactElement {
  const { tab } = usePlace();
  const { name, state, entry, facts, toolCount, resourceCount, promptCount } = server;
  const isOff = state.kind === "off" || state.kind === "needs_consent";
  const running = runningCount(server);
  const isAsleep = state.kind === "asleep";
  const canRestart = !isOff && !(isAsleep && needsProject(server));
  useFirstListing(server, toolCount === null);
  const beside = (
    <>
      <Badge tone={STATES[state.kind].tone}>{STATES[state.kind].word}</Badge>
      {entry && <Badge>{entry.launch.transport}</Badge>}
      {facts && (
        <span className="row server-protocol" title="Protocol version">
          <Badge>
            <VisibleText text={facts.protocolVersion} />
          </Badge>
        </span>
      )}
      <ConfinementBadge review={server.review} />
      <div className="row push server-controls">
        {server.review?.followsProject && <ProjectSelect server={server} />}
        <SignOutButton server={server} />
        {canRestart && (
          <Button onPress={() => send("restart_server", { name })}>{isAsleep ? "Wake" : "Restart"}</Button>
        )}
        {/* Start and Stop are one button, so that it keeps the focus when the state changes. */}
        <Button onPress={() => send(isOff ? "start_server" : "stop_server", { name })}>
          {isOff ? "Start" : "Stop"}
        </Button>
      </div>
    </>
  );
  return (
    <Page title={<VisibleText text={name} />} beside={beside} className="server-page">
      {entry?.watch && <WatchBar server={server} />}
      <ChangedToolsBanner server={server} />
      {/* The key clears what was read or checked in another project. */}
      <Tabs
        key={server.windowProject}
        selectedKey={tab}
        onSelectionChange={(key) => openServer(name, key as ServerTab)}
        className="fill"
      >
        <TabList aria-label="Server" className="tabs">
          <Tab id="tools">Tools {toolCount !== null && <span className="dim">{toolCount}</span>}</Tab>
          <Tab id="resources">Resources {Boolean(resourceCount) && <span className="dim">{resourceCount}</span>}</Tab>
          <Tab id="prompts">Prompts {Boolean(promptCount) && <span className="dim">{promptCount}</span>}</Tab>
          <Tab id="traffic">Traffic</Tab>
          {server.review?.confinement?.kind === "confined" && <Tab id="network">Network</Tab>}
          <Tab id="log">Log</Tab>
          <Tab id="instances">Instances {running > 1 && <span className="dim">{running}</span>}</Tab>
          <Tab id="checks">Checks</Tab>
          <Tab id="about">About</Tab>
          <Tab id="setup">Setup</Tab>
        </TabList>
        <TabPanel id="tools" className="split">
          <ToolsTab server={server} />
        </TabPanel>
        <TabPanel id="resources" className="split">
          <ResourcesTab server={server} />
        </TabPanel>
        <TabPanel id="prompts" className="split">
          <PromptsTab server={server} />
        </TabPanel>
        <TabPanel id="traffic" className="fill">
          <TrafficTab server={server} />
        </TabPanel>
        <TabPanel id="network" className="split">
          <NetworkTab server={server} />
        </TabPanel>
        <TabPanel id="log" className="fill">
          <LogTab server={server} />
        </TabPanel>
        <TabPanel id="instances" className="fill">
          <InstancesTab server={server} />
        </TabPanel>
        <TabPanel id="checks" className="split">
          <ChecksTab key={name} server={server} />
        </TabPanel>
        <TabPanel id="about" className="split">
          <AboutTab server={server} />
        </TabPanel>
        <TabPanel id="setup" className="split">
          <SetupTab server={server} />
        </TabPanel>
      </Tabs>
    </Page>
  );
}
