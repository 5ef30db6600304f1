// Shows the configuration snippet that connects each well-known app to the gateway.

import { type ReactElement, useState } from "react";
import { CopyCard } from "../../components/CopyCard";
import { Pending } from "../../components/Notice";
import { RadioGroup } from "../../components/RadioGroup";
import { Section } from "../../components/Section";
import { useReply } from "../../state/useReply";

export function Snippets(): ReactElement {
  const { reply: snippets = [], error, retry } = useReply("gateway_snippets", {});
  const [host, setHost] = useState<string>();
  const shown = snippets.find((snippet) => snippet.host === host) ?? snippets[0];
  return (
    <Section title="Connect an app by hand" about="It sees nothing until you accept it here.">
      {shown ? (
        <>
          <div className="app-hosts">
            <RadioGroup
              segmented
              aria-label="App to connect"
              value={shown.host}
              onChange={setHost}
              options={snippets.map(({ host }) => ({ id: host, label: host }))}
            />
          </div>
          <CopyCard key={shown.host} label="Snippet" heading={shown.place} text={shown.text} />
          <p className="field-description">
            It appears as <strong>{shown.app}</strong>. Servers left in that app's own settings do not pass through
            Wicket.
          </p>
        </>
      ) : (
        <Pending what="the snippets" error={error} retry={retry} />
      )}
    </Section>
  );
}
