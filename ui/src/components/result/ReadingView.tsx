// Draws a result in the form that the core found for it: tables, a difference or Markdown.

import type { ReactElement } from "react";
import type { Reading } from "../../api";
import { Diff } from "../Diff";
import { Markdown } from "../markdown";
import { RecordTable } from "../table/RecordTable";
import { VisibleText } from "../VisibleText";
import type { Handlers } from "./BlockHead";

/** A longer fact is cut, and is read in one of the other tabs. */
const LONGEST_FACT = 2000;

export function ReadingView({ reading, onSave }: { reading: Reading } & Pick<Handlers, "onSave">): ReactElement {
  switch (reading.kind) {
    case "records": {
      const facts = reading.facts.map((fact) =>
        fact.length > LONGEST_FACT ? `${fact.slice(0, LONGEST_FACT)}…` : fact,
      );
      return (
        <>
          {facts.length > 0 && (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
            <p className="mono prose records-facts" tabIndex={0}>
              <VisibleText text={facts.join("\n")} />
            </p>
          )}
          {reading.tables.map((table) => (
            <RecordTable key={table.name} table={table} onSave={onSave} />
          ))}
        </>
      );
    }
    case "patch":
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
        <div className="result-patch" tabIndex={0}>
          <Diff lines={reading.difference.lines} file={reading.file} label="Difference" />
        </div>
      );
    case "markdown":
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
        <div className="result-markdown" tabIndex={0}>
          <Markdown text={reading.text} />
        </div>
      );
  }
}
