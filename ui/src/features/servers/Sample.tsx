// The offer of the to-do server that comes with Wicket.

import { ListTodo } from "lucide-react";
import { type ReactElement, useState } from "react";
import { rpc, type ServerDraft } from "../../api";
import { Button } from "../../components/Button";
import { openServer } from "../../state/navigation";
import { useAction } from "../../state/requests";
import { report } from "../../state/toasts";
import { ConsentDialog } from "./ConsentDialog";

export function Sample(): ReactElement {
  const [draft, setDraft] = useState<ServerDraft>();
  const adding = useAction();
  return (
    <section className="row offer" aria-label="The sample server">
      <span className="offer-icon tone-accent">
        <ListTodo size={18} aria-hidden />
      </span>
      <div className="fill">
        <h2>A to-do list to play with</h2>
        <p className="dim">It comes with Wicket, and needs no Node, Python, key or network.</p>
      </div>
      <Button variant="primary" onPress={() => rpc("sample_server", {}).then(setDraft, report)}>
        Try the sample
      </Button>
      {draft && (
        <ConsentDialog
          name={draft.name}
          review={draft.review}
          why="The sample is part of Wicket, and keeps its to-dos in a file of its own."
          error={adding.error}
          onDecline={() => setDraft(undefined)}
          onStart={(allowReadOnly, { launch, secrets }) =>
            adding.run(async () => {
              await rpc("add_server", { name: draft.name, entry: { ...draft.entry, launch }, allowReadOnly, secrets });
              openServer(draft.name);
            })
          }
        />
      )}
    </section>
  );
}
