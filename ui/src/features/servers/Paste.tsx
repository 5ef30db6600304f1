// Adds servers from pasted text: each is shown in full, and Start is the consent.

import { type ReactElement, useEffect, useRef, useState } from "react";
import { rpc, type ServerDraft } from "../../api";
import { GuardedButton } from "../../components/GuardedButton";
import { ErrorNotice, Notice } from "../../components/Notice";
import { TextArea, TextField } from "../../components/TextField";
import { VisibleText, visible } from "../../components/VisibleText";
import { openPage, openServer } from "../../state/navigation";
import { useAction, useReply } from "../../state/requests";
import { useUnsaved } from "../../state/unsaved";
import { chosen, DEFAULT_CHOICES } from "./choices";
import { LaunchBadge, LaunchConsent, ReadOnlyChoice } from "./LaunchDetails";

/** `added` holds the places, in the text, of the servers that have been started from it. */
type Pasting = { text: string; added: number[] };

const EXAMPLE = `{
  "mcpServers": {
    "memory": { "command": "npx", "args": ["-y", "@modelcontextprotocol/server-memory"] }
  }
}`;

export function Paste(): ReactElement {
  const [{ text, added } = { text: "", added: [] }, setPasting] = useUnsaved<Pasting>("add:paste");
  const { reply, latest, error } = useReply("read_pasted", text.trim() ? { text } : null);
  const drafts = latest?.servers ?? [];

  // In a small window, Start would be below the fold.
  const cards = useRef<HTMLDivElement>(null);
  const anyDraft = drafts.length > 0;
  useEffect(() => {
    if (anyDraft) cards.current?.querySelector(".draft")?.scrollIntoView({ block: "nearest" });
  }, [anyDraft]);

  function onAdded(index: number, name: string): void {
    if (added.length + 1 < drafts.length) {
      setPasting({ text, added: [...added, index] });
      openPage("add");
    } else {
      setPasting(undefined);
      openServer(name);
    }
  }

  return (
    <div ref={cards} className="stack">
      <TextArea
        mono
        autoFocus
        rows={5}
        aria-label="Paste a server"
        placeholder={EXAMPLE}
        description="An mcpServers snippet from a README, a command line, or a URL. Nothing runs until you press Start."
        value={text}
        onChange={(text) => setPasting({ text, added: [] })}
      />
      <ErrorNotice error={error} />
      {drafts.map(
        (draft, index) =>
          !added.includes(index) && (
            // Other settings make another card, whose guard starts afresh.
            <DraftCard
              key={JSON.stringify(draft)}
              draft={draft}
              stale={!reply}
              onAdded={(name) => onAdded(index, name)}
            />
          ),
      )}
      {latest?.skipped.map(({ name, reason }) => (
        <Notice key={name} tone="attention">
          Skipped <VisibleText className="mono" text={name} />: <VisibleText text={reason} />
        </Notice>
      ))}
    </div>
  );
}

type CardProps = { draft: ServerDraft; stale: boolean; onAdded: (name: string) => void };

function DraftCard({ draft, stale, onAdded }: CardProps): ReactElement {
  const [name, setName] = useState(draft.name);
  const [allowReadOnly, setAllowReadOnly] = useState(false);
  const [choices, setChoices] = useState(DEFAULT_CHOICES);
  const adding = useAction();
  async function add(): Promise<void> {
    const { launch, secrets } = chosen(draft.review, choices);
    await rpc("add_server", {
      name: name.trim(),
      entry: { ...draft.entry, launch, disabled: false },
      allowReadOnly,
      secrets,
    });
    onAdded(name.trim());
  }
  return (
    <section className="stack draft" aria-label={`Preview of ${visible(draft.name)}`}>
      <div className="row">
        <TextField label="Name" className="draft-name" value={name} onChange={setName} />
        <span className="row push">
          <LaunchBadge launch={draft.review.launch} />
        </span>
      </div>
      <LaunchConsent review={draft.review} choices={choices} onChange={setChoices} />
      <ErrorNotice error={adding.error} />
      <div className="row">
        <ReadOnlyChoice isSelected={allowReadOnly} onChange={setAllowReadOnly} />
        <GuardedButton className="push" isDisabled={stale} isPending={adding.busy} onPress={() => adding.run(add)}>
          Start
        </GuardedButton>
      </div>
    </section>
  );
}
