// Draws the lines of a difference that the core has worked out.

import { type CSSProperties, type ReactElement, type ReactNode, useMemo, useState } from "react";
import type { Difference, DiffLine } from "../api";
import { MAX_CHARACTERS, pieces } from "../lib/pieces";
import { CodeText } from "./code/CodeText";
import { useColours } from "./code/useColours";
import { VirtualLines } from "./VirtualLines";
import { VisibleText } from "./VisibleText";

const LINES_DRAWN_AT_ONCE = 200;
const CHARACTERS_DRAWN_AT_ONCE = 40_000;

const SIGNS = { same: " ", added: "+", removed: "−", skipped: "⋯", note: " " };

/** Opens the folds whose first line is in `opened`, and cuts lines that are too long to lay out quickly. */
function rowsOf(lines: DiffLine[], opened: ReadonlySet<number | undefined>): DiffLine[] {
  const unfold = (line: DiffLine): DiffLine | DiffLine[] =>
    line.folded && opened.has(line.number)
      ? line.folded.map((text, index) => ({ kind: "same", text, number: (line.number ?? 1) + index }))
      : line;
  const cut = (line: DiffLine): DiffLine | DiffLine[] =>
    line.text.length <= MAX_CHARACTERS
      ? line
      : pieces(line.text).map(({ start, end }) => ({
          kind: line.kind,
          text: line.text.slice(start, end),
          number: start === 0 ? line.number : undefined,
        }));
  return lines.flatMap(unfold).flatMap(cut);
}

type Props = {
  lines: DiffLine[];
  label: string;
  /** The file's name or path. With it, lines are numbered, and coloured by its extension. */
  file?: string;
  /** The language of code that is not a file. */
  language?: string;
};

export function Diff({ lines, label, file, language = file?.match(/\w+$/)?.[0] }: Props): ReactElement {
  const [opened, setOpened] = useState<ReadonlySet<number | undefined>>(new Set());
  const { rows, isLong, digits, hasSigns } = useMemo(() => {
    const rows = rowsOf(lines, opened);
    const size = (): number => rows.reduce((sum, row) => sum + row.text.length, 0);
    return {
      rows,
      isLong: rows.length > LINES_DRAWN_AT_ONCE || size() > CHARACTERS_DRAWN_AT_ONCE,
      digits: String(rows.reduce((highest, row) => Math.max(highest, row.number ?? 0), 10)).length,
      hasSigns: rows.some((row) => row.kind !== "same"),
    };
  }, [lines, opened]);
  const coloursOf = useColours(rows, language);
  const gutter = { "--gutter": `${(file === undefined ? 0 : digits + 1) + (hasSigns ? 2 : 0)}ch` } as CSSProperties;

  function draw({ kind, text, number, words, folded }: DiffLine, index: number): ReactElement {
    const isCode = kind !== "skipped" && kind !== "note";
    const Text = kind === "added" ? "ins" : kind === "removed" ? "del" : "span";
    return (
      <p key={index} className={`diff-line diff-${kind}`} style={gutter}>
        <span className="diff-gutter">
          {file !== undefined && isCode && number !== undefined && `${number} `}
          {hasSigns && SIGNS[kind]}
        </span>{" "}
        {folded ? (
          <button type="button" title="Show these lines" onClick={() => setOpened(new Set(opened).add(number))}>
            {text}
          </button>
        ) : (
          <Text className="prose">
            {isCode ? <CodeText text={text} tokens={coloursOf(index)} words={words} /> : <VisibleText text={text} />}
          </Text>
        )}
      </p>
    );
  }

  return isLong ? (
    <VirtualLines lines={rows} label={label} className="diff diff-long">
      {draw}
    </VirtualLines>
  ) : (
    <section aria-label={label} className="diff mono">
      {rows.map(draw)}
    </section>
  );
}

/** Shows code that is not compared with anything, such as a command. */
export function Code({ text, language, label }: { text: string; language?: string; label: string }): ReactElement {
  const lines = useMemo(() => text.split("\n").map((line): DiffLine => ({ kind: "same", text: line })), [text]);
  return <Diff lines={lines} label={label} language={language} />;
}

/** Shows how many lines were added and removed, as "+2 −1". */
export function DiffCounts({ added, removed }: Pick<Difference, "added" | "removed">): ReactNode {
  return (
    added + removed > 0 && (
      <span className="diff-counts">
        {added > 0 && <span className="diff-count-added">+{added.toLocaleString()}</span>}{" "}
        {removed > 0 && <span className="diff-count-removed">−{removed.toLocaleString()}</span>}
      </span>
    )
  );
}
