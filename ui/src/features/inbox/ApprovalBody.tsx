// Shows what a call that waits for approval will do.

import { type ReactElement, type ReactNode, useEffect, useRef, useState } from "react";
import { APP_TITLES, type Destination } from "../../api";
import { Button } from "../../components/Button";
import { ErrorBoundary } from "../../components/ErrorBoundary";
import { Notice } from "../../components/Notice";
import { SchemaForm } from "../../components/schema-form";
import { useErrorFocus } from "../../components/useErrorFocus";
import { VisibleText } from "../../components/VisibleText";
import { Arguments } from "../../entities/call/Arguments";
import { ORIGINS } from "../../entities/call/labels";
import { ToolDifference } from "../../entities/tool/ToolDifference";
import { CallPreview } from "./CallPreview";
import { isAboutDestinations, NewDestinations, newDestinations } from "./NewDestinations";
import type { QuestionProps } from "./questionProps";

type Props = QuestionProps<"approval"> & { json: string; onChange: (json: string) => void };

/** Says who asks and why. It names the tool if the title does not. */
export function ApprovalSubtitle({ server, ask }: QuestionProps<"approval">): ReactElement {
  const knownApp = ask.origin === "app" ? APP_TITLES.get(ask.asker ?? "") : undefined;
  return (
    <>
      Asked by {knownApp ?? ORIGINS[ask.origin]}
      {ask.asker && !knownApp && (
        <>
          {" “"}
          <VisibleText text={ask.asker} />”
        </>
      )}
      {ask.project && (
        <>
          {" in "}
          <strong>
            <VisibleText text={ask.project} />
          </strong>
        </>
      )}
      {ask.preview?.action.length || isAboutDestinations(ask) ? (
        <>
          {" · "}
          <VisibleText className="mono" text={`${server} · ${ask.tool}`} />
          <br />
        </>
      ) : (
        ". "
      )}
      {!isAboutDestinations(ask) && <VisibleText text={[ask.reason, ask.notRoutine ?? []].flat().join(" ")} />}
    </>
  );
}

export function ApprovalBody(props: Props): ReactElement {
  const { ask } = props;
  return (
    <>
      {ask.exposed.length > 0 && newDestinations(ask).length === 0 && (
        <Notice tone="attention">
          Data from{" "}
          <strong>
            <VisibleText text={ask.exposed.join(", ")} />
          </strong>{" "}
          could leave through this tool. Check the arguments.
        </Notice>
      )}
      {ask.change && (
        <ToolDifference
          change={ask.change}
          heading={<h3>{ask.change.before === null ? "This tool is new" : "What has changed"}</h3>}
        />
      )}
      <CallPreview preview={ask.preview} destinations={destinationsOf(ask)}>
        {(back) => <EditableArguments {...props} back={back} />}
      </CallPreview>
      {props.json === ask.arguments && <NewDestinations ask={ask} />}
      {ask.undoability?.kind === "no" && !isAboutDestinations(ask) && (
        <p className="dim prose">
          <strong>This cannot be undone.</strong> <VisibleText text={ask.undoability.reason} />
        </p>
      )}
    </>
  );
}

/** The person fills in the form of their own run, so it needs no badges. */
function destinationsOf(ask: Props["ask"]): Destination[] {
  return ask.origin === "person" ? [] : ask.destinations;
}

function EditableArguments({ ask, fieldErrors, json, onChange, back }: Props & { back: ReactNode }): ReactElement {
  // This is undefined until the first toggle, so that the focus starts on Deny and afterwards stays on the toggle.
  const [editing, setEditing] = useState<boolean>();
  useEffect(() => {
    if (fieldErrors.length > 0) setEditing(true);
  }, [fieldErrors]);
  const fields = useRef<HTMLDivElement>(null);
  useErrorFocus(fields, editing ? fieldErrors : undefined);
  const toggle = (
    <Button
      variant="link"
      size="small"
      className="push"
      autoFocus={editing !== undefined}
      onPress={() => setEditing(!editing)}
    >
      {editing ? "Done" : "Edit"}
    </Button>
  );
  if (!editing)
    return (
      <Arguments
        json={json}
        destinations={json === ask.arguments ? destinationsOf(ask) : []}
        action={
          <>
            {back}
            {toggle}
          </>
        }
      />
    );
  return (
    <section className="card" aria-label="Arguments">
      <div className="card-header">
        <h3>Arguments</h3>
        {toggle}
      </div>
      <div ref={fields} className="approval-form">
        <ErrorBoundary>
          <SchemaForm
            schema={ask.schema}
            value={json}
            onChange={onChange}
            errors={fieldErrors}
            variant="tool"
            onSubmit={() => setEditing(false)}
          />
        </ErrorBoundary>
      </div>
    </section>
  );
}
