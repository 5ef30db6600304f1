// Edits the conditions of a rule.

import { FolderOpen, Plus, X } from "lucide-react";
import type { ReactElement } from "react";
import { type Condition, rpc } from "../../api";
import { Button } from "../../components/Button";
import { ComboBox } from "../../components/ComboBox";
import { PhraseText } from "../../components/PhraseText";
import { Select } from "../../components/Select";
import { TextField } from "../../components/TextField";
import { visible } from "../../components/VisibleText";
import { useCore } from "../../state/core";
import { showError } from "../../state/toasts";
import { useReply } from "../../state/useReply";

type Props = {
  /** The conditions, with each `equals` value as the user typed it. */
  value: Condition[];
  onChange: (conditions: Condition[]) => void;
  /** The names of the tool's arguments, if they are known. */
  keys: string[];
  isAllow: boolean;
};

export function ConditionsField({ value, onChange, keys, isAllow }: Props): ReactElement {
  const project = useCore((core) => core.projects[0]);
  const has = (kind: Condition["kind"]): boolean => value.some((condition) => condition.kind === kind);
  const adder = (label: string, condition: Condition): ReactElement => (
    <Button variant="link" size="small" icon={Plus} onPress={() => onChange([...value, condition])}>
      {label}
    </Button>
  );
  return (
    <fieldset className="field rows-field conditions" aria-label="Conditions">
      <div className="field-heading">
        <span className="field-label">Only when</span>
        <span className="dim">{value.length === 0 ? "no condition, so always" : "all of these hold"}</span>
      </div>
      {value.map((condition, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row is identified only by its index
        <div key={index} className="row">
          <Cells
            condition={condition}
            name={`condition ${index + 1}`}
            keys={keys}
            onChange={(changed) => onChange(value.with(index, changed))}
          />
          <Button
            variant="quiet"
            icon={X}
            aria-label={`Remove condition ${index + 1}`}
            onPress={() => onChange(value.toSpliced(index, 1))}
          />
        </div>
      ))}
      <div className="row condition-adders">
        {isAllow && !has("routine") && adder("Routine work", { kind: "routine" })}
        {project && !has("project") && adder("In a project", { kind: "project", folder: project.path })}
        {isAllow &&
          !has("routine") &&
          !has("known_destinations") &&
          adder("Known destinations", { kind: "known_destinations" })}
        {adder("A path is inside a folder", { kind: "inside", key: "", folder: "" })}
        {adder("An argument equals", { kind: "equals", key: "", value: "" })}
        {!has("read_only") && adder("Read-only", { kind: "read_only" })}
      </div>
      {has("equals") && (
        <p className="field-description">42 and true are a number and a boolean. Put them in quotes to mean text.</p>
      )}
    </fieldset>
  );
}

/** Shows a condition that has nothing to edit. */
function FixedCondition({ condition }: { condition: Condition }): ReactElement {
  const { reply = [], error } = useReply("describe_conditions", { conditions: [condition] });
  return <p className="prose condition-fixed">{error ? error.message : <PhraseText phrase={reply} />}</p>;
}

type CellsProps = { condition: Condition; name: string; keys: string[]; onChange: (condition: Condition) => void };

function Cells({ condition, name, keys, onChange }: CellsProps): ReactElement {
  const projects = useCore((core) => core.projects);
  if (condition.kind === "project" && projects.some(({ path }) => path === condition.folder)) {
    return (
      <>
        <span className="dim">the project is</span>
        <Select
          aria-label={`${name} project`}
          className="condition-value"
          value={condition.folder}
          onChange={(folder) => onChange({ ...condition, folder })}
          options={projects.map(({ path }) => ({ id: path, label: visible(path) }))}
        />
      </>
    );
  }
  if (condition.kind !== "inside" && condition.kind !== "equals") return <FixedCondition condition={condition} />;
  return (
    <>
      <ComboBox
        aria-label={`${name} argument`}
        placeholder="argument"
        autoFocus={condition.key === ""}
        suggestions={keys}
        value={condition.key}
        onChange={(key) => onChange({ ...condition, key })}
      />
      <span className="dim condition-verb">{condition.kind === "inside" ? "is inside" : "equals"}</span>
      {condition.kind === "equals" ? (
        <TextField
          mono
          aria-label={`${name} value`}
          placeholder="value"
          className="condition-value"
          value={condition.value}
          onChange={(value) => onChange({ ...condition, value })}
        />
      ) : (
        <div className="row condition-value">
          <TextField
            mono
            aria-label={`${name} folder`}
            placeholder="~/notes"
            className="fill"
            value={condition.folder}
            onChange={(folder) => onChange({ ...condition, folder })}
          />
          <Button
            icon={FolderOpen}
            aria-label={`Choose the folder of ${name}`}
            onPress={() =>
              rpc("pick_folder", {}).then((folder) => folder && onChange({ ...condition, folder }), showError)
            }
          />
        </div>
      )}
    </>
  );
}
