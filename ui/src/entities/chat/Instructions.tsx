// Edits standing instructions in place, for all chats or for a project's.

import type { FormEvent, ReactElement } from "react";
import { rpc } from "../../api";
import { Button } from "../../components/Button";
import { ErrorNotice, Pending } from "../../components/Notice";
import { TextArea } from "../../components/TextField";
import { showNotice } from "../../state/toasts";
import { useUnsaved } from "../../state/unsaved";
import { useAction } from "../../state/useAction";
import { useReply } from "../../state/useReply";

type Props = { scope: string; saved: string; placeholder: string; onSave: (text: string) => Promise<unknown> };

export function Instructions({ scope, saved, placeholder, onSave }: Props): ReactElement {
  const [text = saved, setText] = useUnsaved<string>(`instructions:${scope}`);
  const { busy, error, run } = useAction();
  function save(event: FormEvent): void {
    event.preventDefault();
    run(async () => {
      await onSave(text.trim());
      setText(undefined);
      showNotice("Instructions saved.");
    });
  }
  return (
    <form className="stack" onSubmit={save}>
      <TextArea aria-label="Instructions" rows={4} placeholder={placeholder} value={text} onChange={setText} />
      <ErrorNotice error={error} />
      <div className="row">
        <Button
          className="push"
          type="submit"
          aria-label="Save the instructions"
          isDisabled={text === saved}
          isPending={busy}
        >
          Save
        </Button>
      </div>
    </form>
  );
}

export function ProjectInstructions({ project }: { project: number }): ReactElement {
  const { reply, error, retry } = useReply("project_instructions", { project });
  if (reply === undefined) return <Pending what="the instructions" error={error} retry={retry} />;
  return (
    <Instructions
      scope={`project:${project}`}
      saved={reply}
      placeholder="For example: The tests are in tests/. Never edit generated files."
      onSave={(text) => rpc("set_project_instructions", { project, text }).then(retry)}
    />
  );
}
