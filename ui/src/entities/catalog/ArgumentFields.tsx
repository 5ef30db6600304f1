// Shows the text fields of a prompt or a resource template, with the server's completions.

import { type ReactElement, useState } from "react";
import type { Argument, ArgumentValues, DraftOwner, ItemId } from "../../api";
import { ComboBox } from "../../components/ComboBox";
import { VisibleText, visible } from "../../components/VisibleText";
import { useDebounced } from "../../lib/useDebounced";
import { useCore } from "../../state/core";
import { useReply } from "../../state/useReply";

const HINTS = 3;

type Props = {
  server: string;
  item: ItemId;
  fields: Argument[];
  values: ArgumentValues;
  onChange: (values: ArgumentValues) => void;
  autoFocus?: boolean;
  /** The chat whose instance of the server is asked. Without one, the window's is. */
  owner?: DraftOwner;
};

export function ArgumentFields({ fields, autoFocus, ...form }: Props): ReactElement {
  return (
    <>
      {fields.map((field, index) => (
        <ArgumentField key={field.name} {...form} field={field} autoFocus={autoFocus && index === 0} />
      ))}
    </>
  );
}

function ArgumentField(props: Omit<Props, "fields"> & { field: Argument }): ReactElement {
  const { server, item, field, values, onChange, autoFocus, owner } = props;
  const { name, title, description, required } = field;
  const completes = useCore(({ servers }) => servers.find(({ name }) => name === server)?.facts?.features.completions);
  const [isFocused, setFocused] = useState(false);
  // The request includes every field's value, because one field's completions may depend on another.
  const asked = useDebounced(completes && isFocused ? { server, item, argument: name, values } : null);
  const forWindow = useReply("complete", owner ? null : asked);
  const forChat = useReply("chat_complete", owner && asked ? { ...asked, owner } : null);
  const suggestions = (owner ? forChat : forWindow).latest?.values ?? [];
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only tracks the focus
    <div onFocus={() => setFocused(true)} onBlur={() => setFocused(false)}>
      <ComboBox
        isNarrowed
        autoFocus={autoFocus}
        label={<VisibleText text={title ?? name} />}
        note={required ? "required" : "optional"}
        description={description && <VisibleText className="prose" text={description} />}
        placeholder={visible(suggestions.slice(0, HINTS).join(", ")) + (suggestions.length > HINTS ? ", …" : "")}
        suggestions={[...new Set(suggestions)]}
        value={Object.hasOwn(values, name) ? (values[name] as string) : ""}
        onChange={(value) => onChange({ ...values, [name]: value })}
      />
    </div>
  );
}
