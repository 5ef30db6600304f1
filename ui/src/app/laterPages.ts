// Gathers the pages and tabs that a start seldom shows, so that they load as one script after the first frame.

export { AboutTab } from "../features/about/AboutTab";
export { ActivityPage } from "../features/activity/ActivityPage";
export { CleanupProgress } from "../features/activity/CleanupProgress";
export { AppsPage } from "../features/apps/AppsPage";
export { ChecksTab } from "../features/checks/ChecksTab";
export { ImportPage } from "../features/import/ImportPage";
export { WaitingPage } from "../features/inbox/WaitingPage";
export { InstancesTab } from "../features/instances/InstancesTab";
export { LogTab } from "../features/log/LogTab";
export { HelpSettings } from "../features/menu/HelpSettings";
export { NetworkTab } from "../features/network/NetworkTab";
export { ProjectPage } from "../features/projects/ProjectPage";
export { PromptsTab } from "../features/prompts/PromptsTab";
export { RegistryPage } from "../features/registry/RegistryPage";
export { ResourcesTab } from "../features/resources/ResourcesTab";
export { Rules } from "../features/rules/Rules";
export { RulesPage } from "../features/rules/RulesPage";
export { SetupTab } from "../features/servers/SetupTab";
export { SettingsPage } from "../features/settings/SettingsPage";
export { TrafficTab } from "../features/traffic/TrafficTab";
export { AddPage } from "./AddPage";
export { Welcome } from "./Welcome";
