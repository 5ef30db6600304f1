// Shows the Settings page: providers, instructions, secrets, activity retention, addresses and help.

import type { ReactElement } from "react";
import { Column, Page } from "../../components/Page";
import { Section } from "../../components/Section";
import { Instructions } from "../../entities/chat/Instructions";
import { AddressSetting } from "./AddressSetting";
import { ProviderSettings } from "./ProviderSettings";
import { Retention } from "./Retention";
import { Secrets } from "./Secrets";
import { UndoLimits } from "./UndoLimits";
import { useSettings } from "./useSettings";

type Props = { cleanupProgress: ReactElement; help: ReactElement };

export function SettingsPage({ cleanupProgress, help }: Props): ReactElement {
  const [{ instructions }, change] = useSettings();
  return (
    <Page title="Settings" className="narrow">
      <Column>
        <div className="stack page-sections">
          <ProviderSettings />
          <Section
            title="Instructions"
            about="The model follows them in every chat. A project or a chat can add its own."
          >
            <Instructions
              scope="all"
              saved={instructions ?? ""}
              placeholder="For example: Answer briefly, in British English."
              onSave={(text) => change({ instructions: text || null })}
            />
          </Section>
          <Secrets />
          <Section title="Activity" about="Every call is recorded with its arguments and its result.">
            <Retention />
            {cleanupProgress}
          </Section>
          <Section
            title="Undo"
            about="Before a call may write, Wicket has a copy of the files. The oldest copies go first."
          >
            <UndoLimits />
          </Section>
          <Section title="Addresses">
            <AddressSetting
              name="clientMetadataUrl"
              label="Client metadata URL"
              placeholder="https://example.com/wicket.json"
              description="A document that you host, which names Wicket at sign-in to issuers that take one. When empty, Wicket registers itself."
            />
            <AddressSetting
              name="registryUrl"
              label="Registry URL"
              placeholder="The official MCP registry"
              description="Where Wicket looks for servers to add. It is contacted only when you browse it."
            />
          </Section>
          {help}
        </div>
      </Column>
    </Page>
  );
}
