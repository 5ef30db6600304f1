// Corrects what a tool says of itself, and which of its arguments are destinations.

import { type ReactElement, useState } from "react";
import { type Label, type Risk, rpc, type ToolClaims } from "../../api";
import { Checkbox } from "../../components/Checkbox";
import { EditDialog } from "../../components/EditDialog";
import { Pending } from "../../components/Notice";
import { QuotedName } from "../../components/QuotedName";
import { RadioGroup } from "../../components/RadioGroup";
import { VisibleText } from "../../components/VisibleText";
import { useReply } from "../../state/useReply";

const MEANINGS: Record<Risk, string> = {
  read_only: "only reads",
  writes: "adds or sends, and destroys nothing",
  destructive: "may delete or overwrite",
  undeclared: "says nothing, so it counts as destructive",
};

type Props = { server: string; tool: string; onClose: () => void };

export function LabelDialog({ server, tool, onClose }: Props): ReactElement {
  const { reply: claims, error, retry } = useReply("tool_claims", { server, tool });
  const [edited, setEdited] = useState<Label>();
  const label = edited ?? claims?.label;
  return (
    <EditDialog
      title={
        <>
          Label <QuotedName name={tool} />
        </>
      }
      subtitle="Your label takes the place of the server's hints, until the tool's definition changes."
      incomplete={!label}
      onSave={async () => label && rpc("label_tool", { server, tool, label })}
      onClose={onClose}
    >
      {claims && label ? (
        <LabelFields claims={claims} label={label} onChange={setEdited} />
      ) : (
        <Pending what="the tool" error={error} retry={retry} />
      )}
    </EditDialog>
  );
}

type FieldsProps = { claims: ToolClaims; label: Label; onChange: (label: Label) => void };

function LabelFields({ claims, label, onChange }: FieldsProps): ReactElement {
  const { hints, marks } = label;
  const { isClosed } = hints ?? claims.hints;
  const byDefault = (name: string): boolean => !isClosed && (claims.arguments[name] ?? false);
  function mark(name: string, isDestination: boolean): void {
    const others = Object.entries(marks).filter(([other]) => other !== name);
    const own = isDestination === byDefault(name) ? [] : [[name, isDestination]];
    onChange({ hints, marks: Object.fromEntries([...others, ...own]) });
  }
  const names = Object.keys(claims.arguments);
  return (
    <>
      <RadioGroup
        aria-label="What the tool does"
        value={hints?.risk ?? "claimed"}
        onChange={(risk) => onChange({ marks, hints: risk === "claimed" ? null : { risk, isClosed } })}
        options={[
          { id: "claimed", label: `As the server has it: it ${MEANINGS[claims.hints.risk]}` },
          ...(["read_only", "writes", "destructive"] as const).map((id) => ({ id, label: `It ${MEANINGS[id]}` })),
        ]}
      />
      <Checkbox
        isSelected={isClosed}
        isDisabled={!hints}
        onChange={(isClosed) => onChange({ marks, hints: hints && { ...hints, isClosed } })}
      >
        It reaches nobody but its own server
      </Checkbox>
      {names.length > 0 && (
        <fieldset className="field rows-field" aria-label="Destinations">
          <span className="field-label">Arguments that say who or what receives a call</span>
          <div className="label-arguments">
            {names.map((name) => (
              <Checkbox key={name} isSelected={marks[name] ?? byDefault(name)} onChange={(is) => mark(name, is)}>
                <VisibleText className="mono" text={name} />
              </Checkbox>
            ))}
          </div>
          <p className="field-description">An address or a URL in another argument is found by its shape.</p>
        </fieldset>
      )}
    </>
  );
}
