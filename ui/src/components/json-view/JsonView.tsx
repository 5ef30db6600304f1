// Shows JSON text as a tree.

import { type ReactElement, useMemo } from "react";
import { Pending } from "../Notice";
import { JsonTree } from "./JsonTree";
import { useOpened } from "./useOpened";
import { type Sheet, useListing } from "./useRows";

/** Text that is not JSON is shown as it is. */
export function JsonView({ text, label = "JSON" }: { text: string; label?: string }): ReactElement {
  const { opened, error, retry } = useOpened(useMemo(() => ({ kind: "json", text }) as const, [text]));
  const tab = opened?.overview.tabs[0];
  return (
    <div className="json-view">
      {opened && tab && <Tree key={opened.id} sheet={{ id: opened.id, tab }} label={label} />}
      {error && <Pending what="the text" error={error} retry={retry} />}
    </div>
  );
}

function Tree({ sheet, label }: { sheet: Sheet; label: string }): ReactElement {
  const { listing, error, retry } = useListing(sheet);
  return listing ? (
    <JsonTree listing={listing} label={label} />
  ) : (
    <Pending what="the text" error={error} retry={retry} />
  );
}
