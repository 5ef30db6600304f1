// Shows a server's About tab: the facts that it reports, and the test for its authors.

import { type ReactElement, type ReactNode, useState } from "react";
import type { Features, ServerFacts, ServerView } from "../../api";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { JsonView } from "../../components/json-view";
import { Column } from "../../components/Page";
import { Section } from "../../components/Section";
import { VisibleText } from "../../components/VisibleText";
import { ServerIcon } from "../../entities/catalog/ServerIcon";
import { VIAS } from "../../entities/launch/transports";
import { webAddress } from "../../lib/webAddress";
import { send } from "../../state/toasts";
import { ServerTest } from "./ServerTest";

const FEATURES: Record<keyof Features, string> = {
  resources: "Resources",
  subscriptions: "Live updates",
  prompts: "Prompts",
  completions: "Completion",
  logging: "Log messages",
  tasks: "Tasks",
};

export function AboutTab({ server }: { server: ServerView }): ReactElement {
  const { facts } = server;
  return (
    <div className="split narrow">
      <Column>
        <div className="stack page-sections">
          {facts ? (
            <Facts server={server} facts={facts} />
          ) : (
            <p className="card-none">What this server says of itself appears here once it has started.</p>
          )}
          <ServerTest server={server} />
          {facts?.instructions && (
            <Section title="Instructions" about="The server's own advice to models.">
              {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
              <pre className="code-block instructions" tabIndex={0}>
                <VisibleText text={facts.instructions} />
              </pre>
            </Section>
          )}
        </div>
      </Column>
    </div>
  );
}

function Fact({ label, children }: { label: string; children: ReactNode }): ReactElement {
  return (
    <div>
      <dt className="dim">{label}</dt>
      <dd className="row prose fact">{children}</dd>
    </div>
  );
}

function Facts({ server, facts }: { server: ServerView; facts: ServerFacts }): ReactElement {
  const { name, title, version, description, protocolVersion, era, via, features, capabilities, hasIcon } = facts;
  const site = webAddress(facts.websiteUrl ?? "");
  const offered = Object.entries(FEATURES).filter(([key]) => features[key as keyof Features]);
  const [showsJson, setShowsJson] = useState(false);
  return (
    <section className="stack" aria-label="Facts">
      <header className="row about-heading">
        {hasIcon && <ServerIcon server={server.name} item={null} size={40} />}
        <div className="fill">
          <div className="tool-names">
            <h2>
              <VisibleText text={title ?? name ?? server.name} />
            </h2>
            {title !== null && name !== null && <VisibleText className="mono dim" text={name} />}
          </div>
          {description && <VisibleText className="dim prose" text={description} />}
        </div>
      </header>
      <dl className="card launch">
        <Fact label="Version">{version ? <VisibleText className="mono" text={version} /> : "Not given"}</Fact>
        <Fact label="Protocol">
          <VisibleText className="mono" text={protocolVersion} />
          <span className="dim">{era === "modern" ? "Modern era, with no session" : "Legacy era, with a session"}</span>
        </Fact>
        <Fact label="Transport">{via === null ? "stdio" : VIAS[via]}</Fact>
        {site && (
          <Fact label="Website">
            <VisibleText className="mono" text={site} />
            <Button variant="link" size="small" className="push" onPress={() => send("open_link", { url: site })}>
              Open in browser
            </Button>
          </Fact>
        )}
        <Fact label="Capabilities">
          {Boolean(server.toolCount) && <Badge tone="accent">Tools</Badge>}
          {offered.map(([key, word]) => (
            <Badge key={key} tone="accent">
              {word}
            </Badge>
          ))}
          <Button
            variant="link"
            size="small"
            className="push"
            aria-expanded={showsJson}
            onPress={() => setShowsJson(!showsJson)}
          >
            {showsJson ? "Hide JSON" : "Show JSON"}
          </Button>
        </Fact>
      </dl>
      {showsJson && <JsonView text={capabilities} label="Capabilities" />}
    </section>
  );
}
