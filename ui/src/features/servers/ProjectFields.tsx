// Edits whether a server follows the session's project, and which sessions share its instances.

import { type ReactElement, useState } from "react";
import { type Instances, type Launch, rpc } from "../../api";
import { Select } from "../../components/Select";
import { TextField } from "../../components/TextField";
import { FollowChoice, PROJECT } from "../../entities/launch/FollowChoice";
import { showError } from "../../state/toasts";
import { type EntryFields, toFields } from "./entryFields";

const INSTANCES: { id: Instances; label: string }[] = [
  { id: "session", label: "One for each session" },
  { id: "project", label: "One for each project" },
  { id: "shared", label: "One for all" },
];

type Props = { fields: EntryFields; onChange: (fields: EntryFields) => void };
type Paths = Pick<EntryFields, "args" | "env" | "cwd" | "roots">;

const pathsOf = ({ args, env, cwd, roots }: Paths): Paths => ({ args, env, cwd, roots });

/** `launch` is what the form holds now. It is absent until the form has a command or a URL. */
export function FollowProject({
  fields,
  onChange,
  launch,
  isOn,
}: Props & { launch?: Launch; isOn: boolean }): ReactElement {
  const [last, setLast] = useState<{ before: Paths; after: Paths }>();

  async function follow(launch: Launch): Promise<void> {
    const followed = await rpc("follow_project", { launch });
    const { roots, ...program } = pathsOf(toFields("", { launch: followed }));
    const after = { ...pathsOf(fields), ...(launch.transport === "stdio" && program), roots };
    setLast({ before: pathsOf(fields), after });
    onChange({ ...fields, ...after });
  }

  // The folder that the project replaced is put back. If that is no longer known, the person picks one.
  async function stopFollowing(): Promise<void> {
    if (last && JSON.stringify(last.after) === JSON.stringify(pathsOf(fields))) {
      return onChange({ ...fields, ...last.before });
    }
    const folder = await rpc("pick_folder", {});
    if (!folder) return;
    const fixed = (text: string): string => text.replaceAll(PROJECT, () => folder);
    const [args = [], env = [], roots = []] = [fields.args, fields.env, fields.roots].map((rows) =>
      rows.map((row) => row.map(fixed)),
    );
    onChange({ ...fields, command: fixed(fields.command), cwd: fixed(fields.cwd), args, env, roots });
  }

  return (
    <FollowChoice
      isSelected={isOn}
      isDisabled={!launch}
      onChange={(on) => (on && launch ? follow(launch) : stopFollowing()).catch(showError)}
    />
  );
}

export function InstanceFields({ fields, onChange, error }: Props & { error?: string }): ReactElement {
  return (
    <div className="field-pair">
      <Select
        label="Instances"
        note="who shares a process"
        options={INSTANCES}
        value={fields.instances}
        onChange={(instances) => onChange({ ...fields, instances })}
      />
      <TextField
        label="Idle timeout"
        note="seconds unused; 0 is never"
        placeholder={fields.instances === "session" ? "Never" : "1800"}
        inputMode="decimal"
        value={fields.idleTimeout}
        onChange={(idleTimeout) => onChange({ ...fields, idleTimeout })}
        error={error}
      />
    </div>
  );
}
