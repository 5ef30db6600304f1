// Asks for the arguments of a prompt or a resource template, and attaches the server's result to the draft.

import { type ReactElement, useState } from "react";
import { type ItemHit, rpc } from "../../api";
import { EditDialog } from "../../components/EditDialog";
import { VisibleText } from "../../components/VisibleText";
import { ArgumentFields } from "../../entities/catalog/ArgumentFields";
import { attachPrompt, attachResource } from "../../state/chat/drafts";
import { newChatProject } from "../../state/chat/project";

type Props = { hit: ItemHit; chat: number | null; onClose: () => void };

export function ArgumentsDialog({ hit: { server, item }, chat, onClose }: Props): ReactElement {
  const [values, setValues] = useState<Record<string, string>>({});
  const owner = { chat, project: newChatProject() };

  async function attach(): Promise<void> {
    if (item.kind === "template") {
      const uri = await rpc("expand_template", { template: item.uriTemplate, values });
      attachResource(server, uri, await rpc("chat_resource", { owner, server, uri }), uri, chat);
    } else
      attachPrompt(server, item.name, await rpc("chat_prompt", { owner, server, prompt: item.name, values }), chat);
  }

  return (
    <EditDialog
      title={<VisibleText text={item.name} />}
      subtitle={<VisibleText text={item.description} />}
      verb="Attach"
      onSave={attach}
      onClose={onClose}
    >
      <ArgumentFields
        autoFocus
        owner={owner}
        server={server}
        item={{ kind: item.kind, key: item.kind === "template" ? item.uriTemplate : item.name }}
        fields={"arguments" in item ? item.arguments : []}
        values={values}
        onChange={setValues}
      />
    </EditDialog>
  );
}
