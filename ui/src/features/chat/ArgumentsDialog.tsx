// Asks for the arguments of a prompt or a resource template, and attaches what the server makes of them.

import { type ReactElement, useId, useState } from "react";
import { type ItemHit, rpc } from "../../api";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { ErrorNotice } from "../../components/Notice";
import { VisibleText } from "../../components/VisibleText";
import { attachPrompt, attachResource } from "../../state/chat/composing";
import { useAction } from "../../state/requests";
import { ArgumentFields } from "../catalog/ArgumentFields";

type Props = { hit: ItemHit; chat: number | null; onClose: () => void };

export function ArgumentsDialog({ hit: { server, item }, chat, onClose }: Props): ReactElement {
  const [values, setValues] = useState<Record<string, string>>({});
  const { busy, error, run } = useAction();
  const form = useId();

  async function attach(): Promise<void> {
    if (item.kind === "template") {
      const uri = await rpc("expand_template", { template: item.uriTemplate, values });
      attachResource(server, uri, await rpc("read_resource", { server, uri }), uri, chat);
    } else attachPrompt(server, item.name, await rpc("get_prompt", { server, prompt: item.name, values }), chat);
    onClose();
  }

  return (
    <Dialog
      title={<VisibleText text={item.name} />}
      subtitle={<VisibleText text={item.description} />}
      onEscape={onClose}
      footer={
        <>
          <Button onPress={onClose}>Cancel</Button>
          <Button variant="primary" type="submit" form={form} isPending={busy}>
            Attach
          </Button>
        </>
      }
    >
      <form
        id={form}
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          run(attach);
        }}
      >
        <ArgumentFields
          autoFocus
          server={server}
          item={{ kind: item.kind, key: item.kind === "template" ? item.uriTemplate : item.name }}
          fields={"arguments" in item ? item.arguments : []}
          values={values}
          onChange={setValues}
        />
      </form>
      <ErrorNotice error={error} />
    </Dialog>
  );
}
