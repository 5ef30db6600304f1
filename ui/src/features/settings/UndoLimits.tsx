// Sets how long the copies for undo are kept, and how much disk they may take.

import { type ReactElement, useState } from "react";
import type { Settings } from "../../api";
import { Confirm } from "../../components/Confirm";
import { Select } from "../../components/Select";
import { pluralize } from "../../lib/format";
import { showError } from "../../state/toasts";
import { useSettings } from "./useSettings";

const MIB = 2 ** 20;
const GIB = 2 ** 30;

const size = (bytes: number): string =>
  bytes < GIB ? `${Number((bytes / MIB).toFixed(2))} MiB` : `${Number((bytes / GIB).toFixed(2))} GiB`;

export function UndoLimits(): ReactElement {
  return (
    <div className="row undo-limits">
      <Limit
        name="undoDays"
        label="Keep copies for"
        usual={7}
        choices={[0, 1, 30, 90]}
        words={(days) => (days === 0 ? "Off: make no copies" : pluralize(days, "day"))}
      />
      <Limit name="undoSize" label="Within" usual={2 * GIB} choices={[512 * MIB, 10 * GIB, 50 * GIB]} words={size} />
    </div>
  );
}

type Props = {
  name: keyof Pick<Settings, "undoDays" | "undoSize">;
  label: string;
  /** What holds while the setting is unset. */
  usual: number;
  choices: number[];
  words: (value: number) => string;
};

function Limit({ name, label, usual, choices, words }: Props): ReactElement {
  const [settings, change] = useSettings();
  const [lower, setLower] = useState<number>();
  const current = settings[name] ?? usual;
  const values = [...new Set([...choices, usual, current])].sort((a, b) => a - b);

  function choose(value: number): void {
    if (value < current) setLower(value);
    else change({ [name]: value }).catch(showError);
  }

  return (
    <>
      <Select
        label={label}
        className="retention"
        value={String(current)}
        onChange={(id) => choose(Number(id))}
        options={values.map((value) => ({ id: String(value), label: words(value) }))}
      />
      {lower !== undefined && (
        <Confirm
          title={lower === 0 ? "Switch undo off?" : `Keep only ${words(lower)} of copies?`}
          verb={lower === 0 ? "Switch it off" : "Remove older copies"}
          keep="Cancel"
          onConfirm={() => change({ [name]: lower })}
          onClose={() => setLower(undefined)}
        >
          {lower === 0
            ? "The copies are removed, and no call can be undone from now on."
            : "The oldest copies are removed until the rest fit, and their changes can no longer be undone."}
        </Confirm>
      )}
    </>
  );
}
