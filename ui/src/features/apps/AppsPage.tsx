// Shows the Connected apps page: the apps that use the gateway, and how to connect another.

import { AppWindow } from "lucide-react";
import { type ReactElement, useState } from "react";
import { rpc } from "../../api";
import { Checkbox } from "../../components/Checkbox";
import { Confirm } from "../../components/Confirm";
import { Column, Page } from "../../components/Page";
import { Section } from "../../components/Section";
import { useCore } from "../../state/core";
import { send } from "../../state/toasts";
import { AppRow } from "./AppRow";
import { FoundApps } from "./FoundApps";
import { HttpGateway } from "./HttpGateway";
import { Snippets } from "./Snippets";

export function AppsPage(): ReactElement {
  return (
    <Page title="Connected apps" className="narrow">
      <Column>
        <div className="stack page-sections">
          <Apps />
          <FoundApps />
          <Snippets />
          <HttpGateway />
          <Commands />
        </div>
      </Column>
    </Page>
  );
}

function Apps(): ReactElement {
  const apps = useCore((core) => core.gateway.apps);
  if (apps.length === 0) {
    return (
      <div className="row card-none apps-none">
        <span className="empty-icon">
          <AppWindow size={18} aria-hidden />
        </span>
        <div className="fill">
          <h2>Use your servers in your other AI apps</h2>
          <p>
            Point Claude Code, Cursor or Codex at Wicket, and they share its servers, sign-ins and rules. Their calls
            are approved here and recorded in Activity. An app appears in this place when it first connects.
          </p>
        </div>
      </div>
    );
  }
  return (
    <Section title="Apps" about="Their calls follow your rules, are approved here and are recorded in Activity.">
      <ul className="card" aria-label="Apps">
        {apps.map((app) => (
          <AppRow key={app.name} app={app} />
        ))}
      </ul>
    </Section>
  );
}

function Commands(): ReactElement {
  const isOn = useCore((core) => core.gateway.confirmCommands);
  const [asking, setAsking] = useState(false);
  return (
    <Section title="Commands" about="An app with a shell can run Wicket's command line as well as you can.">
      <div className="field">
        <Checkbox isSelected={isOn} onChange={(on) => (on ? send("set_confirm_commands", { on }) : setAsking(true))}>
          Confirm commands in this window
        </Checkbox>
        <p className="field-description choice-description">
          Once an app is accepted, every command waits for you here, except harmless ones such as listing servers,
          adding a deny rule or making a call that a rule covers.
        </p>
      </div>
      {asking && (
        <Confirm
          title="Stop confirming commands?"
          verb="Stop confirming"
          keep="Cancel"
          onConfirm={() => rpc("set_confirm_commands", { on: false })}
          onClose={() => setAsking(false)}
        >
          An app with a shell could then add servers and write rules for itself, and you would not be asked.
        </Confirm>
      )}
    </Section>
  );
}
