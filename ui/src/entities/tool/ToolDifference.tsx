// Shows how a tool's definition differs from the accepted one.

import { Fragment, type ReactElement, type ReactNode } from "react";
import type { ToolChange } from "../../api";
import { Diff } from "../../components/Diff";
import { VisibleText, visible } from "../../components/VisibleText";

export function ToolDifference({ change, heading }: { change: ToolChange; heading?: ReactNode }): ReactElement {
  return (
    <section className="card difference" aria-label={`Changes to ${visible(change.tool) || "the instructions"}`}>
      {heading && <div className="card-header">{heading}</div>}
      {change.parts.map(({ label, lines }) => (
        <Fragment key={label}>
          <h4 className="dim prose">
            <VisibleText text={label} />
          </h4>
          <Diff lines={lines} label={visible(label)} />
        </Fragment>
      ))}
    </section>
  );
}
