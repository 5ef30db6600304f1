// Shows the sidebar: search, every server with its live state, and links to the other pages.

import { AppWindow, History, Inbox, type LucideIcon, Plus, Search, Server, Settings, ShieldCheck } from "lucide-react";
import { memo, type ReactElement, type ReactNode } from "react";
import { Button as AriaButton, VisuallyHidden } from "react-aria-components";
import type { ServerView } from "../api";
import { Badge } from "../components/Badge";
import { Button } from "../components/Button";
import { Logo } from "../components/Logo";
import { Pane } from "../components/Pane";
import { VisibleText, visible } from "../components/VisibleText";
import { runningCount } from "../entities/server/instances";
import { STATES, StateDot } from "../entities/server/StateDot";
import { pluralize } from "../lib/format";
import { useCore } from "../state/core";
import { FULL_CHAT_KEY, openPage, openServer, type Page, usePlace } from "../state/navigation";
import { openPalette } from "../state/palette";
import { useRemembered } from "../state/remembered";
import { signIn } from "../state/signIn";
import { SidebarProjects } from "./SidebarProjects";
import { useShownServer } from "./useShownServer";

const PAGES: { page: Page; label: string; icon: LucideIcon }[] = [
  { page: "waiting", label: "Waiting for you", icon: Inbox },
  { page: "activity", label: "Activity", icon: History },
  { page: "rules", label: "Rules", icon: ShieldCheck },
  { page: "apps", label: "Connected apps", icon: AppWindow },
  { page: "settings", label: "Settings", icon: Settings },
];

export function Sidebar(): ReactElement {
  const servers = useCore((core) => core.servers);
  const waiting = useCore((core) => core.questions.length);
  const place = usePlace();
  // No page is current while the chat has the full width.
  const open = useRemembered(FULL_CHAT_KEY) ? undefined : place.page;
  const shown = useShownServer();
  const count = waiting > 0 && <Badge tone="attention">{waiting}</Badge>;
  const rail = (
    <>
      <Button variant="quiet" icon={Search} aria-label="Search everything" onPress={openPalette} />
      <Button
        variant="quiet"
        icon={Server}
        aria-label={shown ? `Back to ${visible(shown.name)}` : "Add a server"}
        onPress={() => openPage("server")}
      />
      <span className="fill" />
      {count}
      {PAGES.map(({ page, label, icon }) => (
        <Button key={page} variant="quiet" icon={icon} aria-label={label} onPress={() => openPage(page)} />
      ))}
    </>
  );
  return (
    <Pane name="sidebar" initial={216} min={180} max={400} className="sidebar" rail={rail}>
      {(collapseButton) => (
        <>
          <div className="row sidebar-brand">
            <Logo size={22} />
            <strong>Wicket</strong>
            <span className="push">{collapseButton}</span>
          </div>
          <Button
            className="sidebar-search"
            icon={Search}
            shortcut="Ctrl K"
            aria-label="Search everything"
            onPress={openPalette}
          >
            Search
          </Button>
          <div className="row sidebar-heading">
            <h2>Servers</h2>
            <Button
              variant="link"
              size="small"
              icon={Plus}
              className="push"
              aria-label="Add a server"
              onPress={() => openPage("add")}
            >
              Add
            </Button>
          </div>
          <nav aria-label="Servers" className="sidebar-list sidebar-servers">
            {servers.map((server) => (
              <ServerItem key={server.name} server={server} current={open === "server" && server === shown} />
            ))}
            {servers.length === 0 && <p className="dim sidebar-none">None yet. Add one to see its tools.</p>}
          </nav>
          <SidebarProjects current={open === "project" ? (place.project ?? null) : null} />
          <nav aria-label="Pages" className="sidebar-list">
            {PAGES.map(({ page, label, icon: Icon }) => (
              <Item key={page} current={open === page} onPress={() => openPage(page)}>
                <Icon size={15} className="dim" aria-hidden />
                <span className="truncate">{label}</span> {page === "waiting" && count}
              </Item>
            ))}
          </nav>
        </>
      )}
    </Pane>
  );
}

type ItemProps = { current: boolean; onPress: () => void; children: ReactNode };

function Item({ current, ...props }: ItemProps): ReactElement {
  return <AriaButton {...props} className="row sidebar-item" aria-current={current && "page"} />;
}

const ServerItem = memo(function ServerItem({
  server,
  current,
}: {
  server: ServerView;
  current: boolean;
}): ReactElement {
  const { name, state, toolCount } = server;
  const { word, tone } = STATES[state.kind];
  const tools = state.kind === "ready" ? toolCount : null;
  const running = runningCount(server);
  const summary = running > 1 ? `${running} running` : tools === null ? word : pluralize(tools, "tool");
  const changed = useCore(({ safeguards }) =>
    safeguards.unaccepted.some((tool) => tool.server === name && !tool.isNew),
  );
  // These states have no text in the item, so screen readers get a hidden label.
  const isUnsaid = state.kind === "sign_in" || (state.kind === "ready" && (changed || tools !== null));
  const item = (
    <Item current={current} onPress={() => openServer(name)}>
      <StateDot state={state} />
      <VisibleText className={state.kind === "off" ? "truncate dim" : "truncate"} text={name} />
      <VisuallyHidden elementType="span">{isUnsaid ? `, ${word},` : ","}</VisuallyHidden>
      {state.kind === "sign_in" ? null : tone === "attention" || tone === "danger" ? (
        <Badge tone={tone}>{word}</Badge>
      ) : changed && (state.kind === "ready" || state.kind === "asleep") ? (
        <Badge tone="attention">Changed</Badge>
      ) : (
        <span className="dim sidebar-state">{summary}</span>
      )}
    </Item>
  );
  return (
    <div className="sidebar-server">
      {item}
      {state.kind === "sign_in" && (
        <AriaButton
          className="badge tone-attention sidebar-sign-in"
          aria-label={`Sign in to ${visible(name)}`}
          onPress={() => {
            openServer(name);
            signIn(name);
          }}
        >
          {word}
        </AriaButton>
      )}
    </div>
  );
});
