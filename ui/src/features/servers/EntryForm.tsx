// Shows the form for a server's entry. Submitting it gives consent, so it ends with the settings as they will run.

import { type FormEvent, type KeyboardEvent, type ReactElement, type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { type ApiError, rpc, type ServerEntry, type Slot, type Via } from "../../api";
import { Button } from "../../components/Button";
import { Checkbox } from "../../components/Checkbox";
import { ErrorNotice } from "../../components/Notice";
import { RadioGroup } from "../../components/RadioGroup";
import { Select } from "../../components/Select";
import { TextField } from "../../components/TextField";
import { asksForHosts, chosen } from "../../entities/launch/choices";
import { LaunchBadge } from "../../entities/launch/LaunchBadge";
import { LaunchConsent } from "../../entities/launch/LaunchConsent";
import { VIAS } from "../../entities/launch/transports";
import { useAction } from "../../state/useAction";
import { useReply } from "../../state/useReply";
import { AccessFields } from "./AccessFields";
import { type EntryFields, fromFields } from "./entryFields";
import { OAuthFields } from "./OAuthFields";
import { FollowProject, InstanceFields } from "./ProjectFields";
import { RowsField } from "./RowsField";
import { TlsFields } from "./TlsFields";

type Props = {
  fields: EntryFields;
  onChange: (fields: EntryFields) => void;
  onSubmit: (name: string, entry: ServerEntry, secrets: Slot[]) => Promise<void>;
  submitLabel: string;
  cannotSubmit?: boolean;
  /** The sign-in error that asks the user to enter an OAuth client in this form. */
  clientWanted?: ApiError;
  /** Content to show just above the submit button. */
  notice?: ReactNode;
  /** Content to show in the submit button's row. */
  beside?: ReactNode;
};

type Bound<Key extends keyof EntryFields> = {
  value: EntryFields[Key];
  onChange: (value: EntryFields[Key]) => void;
  error?: string;
};

// biome-ignore lint/suspicious/noTemplateCurlyInString: it is the syntax of mcp.json
const VARIABLES = "${NAME} takes a value from your environment";

/**
 * Makes Enter in a field focus the submit button and not submit, so that the settings to approve scroll into view
 * first.
 */
function enterGoesToSubmit(event: KeyboardEvent<HTMLFormElement>): void {
  if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement) || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.querySelector<HTMLElement>("[type=submit]")?.focus();
}

export function EntryForm({
  fields,
  onChange,
  onSubmit,
  submitLabel,
  cannotSubmit,
  clientWanted,
  notice,
  beside,
}: Props): ReactElement {
  const [tried, setTried] = useState(false);
  const saving = useAction();
  const { entry, problems } = fromFields(fields);
  const review = useReply("review_launch", problems.command || problems.url ? null : { launch: entry.launch });

  function bind<Key extends keyof EntryFields>(key: Key): Bound<Key> {
    return {
      value: fields[key],
      onChange: (value) => onChange({ ...fields, [key]: value }),
      error: tried ? problems[key] : undefined,
    };
  }

  // The review on screen may lag behind the typing. It is fetched again, so that a newly typed credential is not
  // written to mcp.json.
  async function save(): Promise<void> {
    const current = await rpc("review_launch", { launch: entry.launch });
    const { launch, secrets } = chosen(current, fields.choices);
    await onSubmit(fields.name.trim(), { ...entry, launch }, secrets);
  }

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    flushSync(() => setTried(true));
    if (Object.keys(problems).length === 0) saving.run(save);
    else event.currentTarget.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }

  return (
    <form className="stack" onSubmit={submit} onKeyDown={enterGoesToSubmit}>
      <div className="row entry-top">
        <TextField label="Name" className="fill" {...bind("name")} />
        <RadioGroup
          segmented
          aria-label="Kind of server"
          value={fields.transport}
          onChange={bind("transport").onChange}
          options={[
            { id: "stdio", label: "Program" },
            { id: "http", label: "URL" },
          ]}
        />
      </div>
      {fields.transport === "stdio" ? (
        <>
          <TextField mono label="Command" note="the program alone" placeholder="npx" {...bind("command")} />
          <RowsField
            label="Arguments"
            note="one in each row, without quotes"
            noun="argument"
            columns={[""]}
            {...bind("args")}
          />
          <RowsField
            label="Environment"
            note={VARIABLES}
            noun="variable"
            columns={["name", "value"]}
            {...bind("env")}
          />
          <TextField mono label="Starts in" note="when empty, the project, or else a home folder" {...bind("cwd")} />
        </>
      ) : (
        <>
          <div className="row entry-top">
            <TextField mono label="URL" className="fill" placeholder="https://example.com/mcp" {...bind("url")} />
            <Select
              label="Transport"
              className="entry-via"
              options={Object.entries(VIAS).map(([id, label]) => ({ id: id as Via, label }))}
              {...bind("via")}
            />
          </div>
          <RowsField label="Headers" note={VARIABLES} noun="header" columns={["name", "value"]} {...bind("headers")} />
          <OAuthFields wanted={clientWanted} {...bind("oauth")} />
          <TlsFields {...bind("tls")} />
        </>
      )}
      <FollowProject
        fields={fields}
        onChange={onChange}
        launch={problems.command || problems.url ? undefined : entry.launch}
        isOn={review.latest?.followsProject ?? false}
      />
      {(fields.transport === "stdio" || fields.watch) && (
        <Checkbox isSelected={fields.watch !== null} onChange={(on) => onChange({ ...fields, watch: on ? [] : null })}>
          Restart when its files change{" "}
          <span className="dim">({fields.watch?.join(", ") || "for a server that you are writing"})</span>
        </Checkbox>
      )}
      <AccessFields
        fields={fields}
        asksByDefault={!!review.latest && asksForHosts(review.latest, fields.choices)}
        onChange={onChange}
      />
      <InstanceFields fields={fields} onChange={onChange} error={bind("idleTimeout").error} />
      <div className="field-pair">
        <TextField
          label="Call timeout"
          note="seconds without progress"
          placeholder="300"
          inputMode="decimal"
          {...bind("timeout")}
        />
        <TextField
          label="Start timeout"
          note="seconds"
          placeholder="120"
          inputMode="decimal"
          {...bind("startTimeout")}
        />
      </div>
      {review.latest && (
        <section className="field draft" aria-label="What you agree to">
          <div className="row draft-heading">
            <h3 className="fill">What you agree to</h3>
            <LaunchBadge launch={review.latest.launch} />
          </div>
          <LaunchConsent
            hasNetworkField
            review={review.latest}
            choices={fields.choices}
            onChange={bind("choices").onChange}
          />
        </section>
      )}
      {notice}
      <ErrorNotice error={saving.error ?? review.error} />
      <div className="row">
        {beside}
        <Button type="submit" variant="primary" className="push" isDisabled={cannotSubmit} isPending={saving.busy}>
          {submitLabel}
        </Button>
      </div>
    </form>
  );
}
