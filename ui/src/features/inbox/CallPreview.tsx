// Draws the core's preview of what a call will do.

import { type ReactElement, type ReactNode, useState } from "react";
import type { Destination, Preview, PreviewBody } from "../../api";
import { Button } from "../../components/Button";
import { Code, Diff, DiffCounts } from "../../components/Diff";
import { Notice } from "../../components/Notice";
import { VisibleText } from "../../components/VisibleText";
import { Arguments } from "../../entities/call/Arguments";
import { pluralize } from "../../lib/format";

type Props = {
  preview: Preview | null;
  destinations?: Destination[];
  /** Draws the raw arguments, with the button that leads back to the preview if there is one. */
  children: (back: ReactNode) => ReactNode;
};

export function CallPreview({ preview, destinations, children }: Props): ReactElement {
  const { notes = [], body, otherArguments } = preview ?? {};
  // This is undefined until the first toggle, so that the focus starts on Deny and afterwards stays on the toggle.
  const [showsRaw, setShowsRaw] = useState<boolean>();
  const toggle = body && (
    <Button variant="link" size="small" autoFocus={showsRaw !== undefined} onPress={() => setShowsRaw(!showsRaw)}>
      {showsRaw ? "Preview" : "Arguments"}
    </Button>
  );
  return (
    <>
      {notes.length > 0 && (
        <Notice tone="attention">
          {notes.map((note) => (
            <p key={note}>{note}</p>
          ))}
        </Notice>
      )}
      {body && !showsRaw ? (
        <>
          <Card body={body} action={toggle} />
          {otherArguments && (
            <Arguments
              json={otherArguments}
              destinations={destinations}
              heading="Arguments that the preview does not account for"
            />
          )}
        </>
      ) : (
        children(toggle)
      )}
    </>
  );
}

function Card({ body, action }: { body: PreviewBody; action: ReactNode }): ReactElement {
  // The count tells of code that blank lines have pushed out of view.
  const lines = body.kind === "code" ? body.text.trimEnd().split("\n").length : 0;
  return (
    <section className="card preview" aria-label={body.heading}>
      <div className="card-header">
        <h3>{body.heading}</h3>
        {body.kind === "change" && <DiffCounts {...body.difference} />}
        {lines > 1 && <span className="dim">{pluralize(lines, "line")}</span>}
        <span className="row push">{action}</span>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and WebKit gives scrollers no focus of their own */}
      <div className="preview-contents" tabIndex={0}>
        <Contents body={body} />
      </div>
    </section>
  );
}

function Contents({ body }: { body: PreviewBody }): ReactElement {
  switch (body.kind) {
    case "change":
      return body.difference.lines.length === 0 ? (
        <p className="dim call-body">No line changes.</p>
      ) : (
        <Diff lines={body.difference.lines} file={body.file ?? undefined} label="Lines" />
      );
    case "code":
      return <Code text={body.text} language={body.language ?? undefined} label="Lines" />;
    case "places":
      return (
        <ul>
          {body.places.map(({ role, path, found }, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a call may name one path twice
            <li key={index} className="preview-place">
              {role && <span className="dim preview-role">{role}</span>}
              <VisibleText className="mono prose fill" text={path} />
              <span className="dim">{found}</span>
            </li>
          ))}
        </ul>
      );
  }
}
