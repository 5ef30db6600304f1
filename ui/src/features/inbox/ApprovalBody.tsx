// Shows what a call that waits for approval will do.

import { type ReactElement, useEffect, useRef, useState } from "react";
import { Button } from "../../components/Button";
import { ErrorBoundary } from "../../components/ErrorBoundary";
import { Notice } from "../../components/Notice";
import { SchemaForm } from "../../components/schema-form";
import { useErrorFocus } from "../../components/useErrorFocus";
import { VisibleText } from "../../components/VisibleText";
import { Arguments } from "../../entities/call/Arguments";
import { ToolDifference } from "../../entities/tool/ToolDifference";
import type { QuestionProps } from "./questionProps";

type Props = QuestionProps<"approval"> & { json: string; onChange: (json: string) => void };

export function ApprovalBody(props: Props): ReactElement {
  const { ask } = props;
  return (
    <>
      {ask.exposed.length > 0 && (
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
      <EditableArguments {...props} />
    </>
  );
}

function EditableArguments({ ask, fieldErrors, json, onChange }: Props): ReactElement {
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
  if (!editing) return <Arguments json={json} action={toggle} />;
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
