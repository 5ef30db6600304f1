// Turns a recorded call into a saved check: the button, and the dialog that asks what must hold of the result.

import { ListChecks } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import { type Call, type CheckDraft, type Expectation, rpc } from "../../api";
import { Button, type ButtonProps } from "../../components/Button";
import { EditDialog } from "../../components/EditDialog";
import { Notice } from "../../components/Notice";
import { RadioGroup } from "../../components/RadioGroup";
import type { Option } from "../../components/Select";
import { JsonEditor } from "../../components/schema-form";
import { TextArea, TextField } from "../../components/TextField";
import { VisibleText } from "../../components/VisibleText";
import { useCore } from "../../state/core";
import { showError, showNotice } from "../../state/toasts";

/** A longer result is offered as a passage to look for, since nobody would review all of it in the file. */
const LONGEST_EXPECTED = 20_000;

type Kind = "data" | "text" | "contains" | "outcome";

const MEANINGS: Record<Kind, string> = {
  data: "Correct any value that is wrong, and delete the members that may differ from run to run.",
  text: "The whole text must be this. Correct it if this run was wrong.",
  contains: "The text must contain this passage.",
  outcome: "The result may say anything.",
};

export function SaveCheckButton({ call, ...look }: { call: Call } & Pick<ButtonProps, "variant" | "size">): ReactNode {
  const hasServer = useCore(({ servers }) => servers.some(({ name }) => name === call.server));
  const [draft, setDraft] = useState<CheckDraft>();
  const hasResult = call.kind === "call" && (call.outcome === "ok" || call.outcome === "tool_error");
  if (!hasServer || !hasResult) return null;
  return (
    <>
      <Button
        {...look}
        icon={ListChecks}
        onPress={() => rpc("draft_check", { call: call.id }).then(setDraft, showError)}
      >
        Save as check
      </Button>
      {draft && <SaveCheckDialog server={call.server} draft={draft} onClose={() => setDraft(undefined)} />}
    </>
  );
}

type Props = { server: string; draft: CheckDraft; onClose: () => void };

function SaveCheckDialog({ server, draft: { check, variables, ...draft }, onClose }: Props): ReactElement {
  const { isError, text, data } = check.expect;
  const fits = (value: string | null): value is string => value !== null && value.length <= LONGEST_EXPECTED;
  const kinds: Option<Kind>[] = [
    ...(fits(data) ? [{ id: "data", label: "This data" } as const] : []),
    ...(fits(text) ? [{ id: "text", label: "This text" } as const] : []),
    { id: "contains", label: "A passage" },
    { id: "outcome", label: isError ? "Any error" : "No error" },
  ];
  const [kind, setKind] = useState<Kind>(kinds[0]?.id ?? "outcome");
  const [values, setValues] = useState({
    data: data ?? "",
    text: text ?? "",
    contains: text?.slice(0, 80).split("\n")[0] ?? "",
    outcome: "",
  });
  const [name, setName] = useState(check.name);
  const [path, setPath] = useState(draft.path ?? "");
  const editing = { value: values[kind], onChange: (value: string) => setValues({ ...values, [kind]: value }) };

  async function save(): Promise<void> {
    const expect: Expectation = {
      isError,
      data: kind === "data" ? values.data : null,
      text: kind === "text" ? values.text : null,
      contains: kind === "contains" ? [values.contains] : [],
      matches: null,
    };
    await rpc("save_check", { server, path, check: { ...check, name: name.trim(), expect } });
    showNotice("Saved. The server's Checks tab runs it, and so does wicket check.");
  }

  return (
    <EditDialog
      wide
      title="Save as check"
      subtitle={<VisibleText className="mono" text={`${server} · ${check.tool}`} />}
      incomplete={!name.trim() || !path.trim() || (kind === "contains" && !values.contains)}
      onSave={save}
      onClose={onClose}
    >
      <TextField autoFocus label="Name" value={name} onChange={setName} />
      <div className="stack expectation">
        <div className="row">
          <strong>Expect</strong>
          <RadioGroup segmented aria-label="Expect" options={kinds} value={kind} onChange={setKind} />
        </div>
        {kind === "data" && <JsonEditor {...editing} label="Expected data" />}
        {kind === "text" && <TextArea mono {...editing} rows={5} aria-label="Expected text" />}
        {kind === "contains" && <TextArea mono {...editing} rows={2} aria-label="Expected passage" />}
        <p className="field-description">{MEANINGS[kind]}</p>
      </div>
      {variables.length > 0 && (
        <Notice>
          The file gets no secrets. Set <span className="mono">{variables.join(", ")}</span> in the environment, or as a
          secret in Settings.
        </Notice>
      )}
      <TextField
        mono
        label="File"
        description="Commit it with the server's code."
        placeholder="~/code/server/wicket-checks.json"
        value={path}
        onChange={setPath}
      />
    </EditDialog>
  );
}
