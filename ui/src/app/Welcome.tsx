// Shows the welcome screen while there is no server.

import { AppWindow } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../components/Button";
import { Logo } from "../components/Logo";
import { Offer } from "../components/Offer";
import { Column } from "../components/Page";
import { openPage } from "../state/navigation";
import { AddServer } from "./AddPage";

export function Welcome(): ReactElement {
  const connect = <Button onPress={() => openPage("apps")}>Connect an app</Button>;
  return (
    <div className="split narrow">
      <Column>
        <header className="welcome">
          <Logo size={48} />
          <h1 tabIndex={-1}>Welcome to Wicket</h1>
          <p className="dim">Add MCP servers, hand an agent a task, and see or undo what it changed.</p>
        </header>
        <AddServer />
        <Offer label="Coding agents" icon={AppWindow} title="Put a coding agent behind Wicket" actions={connect}>
          Claude Code, Codex, Cursor and others can work through it.
        </Offer>
      </Column>
    </div>
  );
}
