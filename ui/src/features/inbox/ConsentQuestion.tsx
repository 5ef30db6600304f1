// Asks for consent to launch settings that were written to mcp.json outside Wicket.

import type { ReactElement } from "react";
import { type Launch, rpc, type Slot } from "../../api";
import { ConsentDialog } from "../../entities/launch/ConsentDialog";
import { useCore } from "../../state/core";
import { showError } from "../../state/toasts";
import { useAction } from "../../state/useAction";
import type { QuestionProps } from "./questionProps";

export function ConsentQuestion({ server, ask, corner, answer, error }: QuestionProps<"consent">): ReactElement {
  const entry = useCore(({ servers }) => servers.find(({ name }) => name === server)?.entry);
  const saving = useAction();

  // Saving the settings also gives consent, and the core then withdraws this question.
  async function save(allowReadOnly: boolean, launch: Launch, secrets: Slot[]): Promise<void> {
    if (!entry) return;
    await rpc("update_server", {
      name: server,
      newName: server,
      entry: { ...entry, launch, disabled: false },
      secrets,
      seen: { ...entry, launch: ask.review.launch },
    });
    if (!allowReadOnly) return;
    await rpc("save_rule", {
      rule: { effect: "allow", server, tool: null, origin: null, conditions: [{ kind: "read_only" }], expiresAt: null },
      replaces: null,
    }).catch(showError);
  }

  return (
    <ConsentDialog
      name={server}
      review={ask.review}
      why={
        ask.changed
          ? "Its settings have changed since you last agreed to them."
          : "You have not agreed to these settings yet."
      }
      corner={corner}
      error={error ?? saving.error}
      onStart={(allowReadOnly, { launch, secrets }) => {
        const isAsWritten = secrets.length === 0 && JSON.stringify(launch) === JSON.stringify(ask.review.launch);
        if (isAsWritten) answer({ kind: "start", allowReadOnly });
        else saving.run(() => save(allowReadOnly, launch, secrets));
      }}
      onDecline={() => answer({ kind: "decline" })}
    />
  );
}
