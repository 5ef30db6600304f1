// Colours lines of code a block at a time, as they come into view, so that the cost does not grow with the file.

import { useEffect, useMemo, useState } from "react";
import type { DiffLine } from "../../api";
import type { Token, tokenize } from "./grammars";

export type { Token };

const BLOCK = 100;
/** Some grammars take quadratic time on a long line, such as minified code, so it stays plain. */
const LONGEST_LINE = 1000;

type Line = Pick<DiffLine, "kind" | "text">;

let loaded: typeof tokenize | undefined;

const isCode = (line?: Line): boolean =>
  line !== undefined && line.kind !== "skipped" && line.kind !== "note" && line.text.length <= LONGEST_LINE;

/** Returns a function that gives the tokens of a line, or nothing while it has no colours. */
export function useColours(lines: Line[], language: string | undefined): (index: number) => Token[] | undefined {
  const [split, setSplit] = useState(() => loaded);
  useEffect(() => {
    if (!language || split) return;
    void import("./grammars").then((grammars) => {
      loaded = grammars.tokenize;
      setSplit(() => loaded);
    });
  }, [language, split]);
  return useMemo(() => {
    const known = new Map<number, Token[] | undefined>();
    return (index) => {
      if (!language || !split || !isCode(lines[index])) return undefined;
      if (known.has(index)) return known.get(index);
      let start = index;
      while (start % BLOCK > 0 && isCode(lines[start - 1])) start--;
      const block = [start];
      for (let next = start + 1; next % BLOCK > 0 && isCode(lines[next]); next++) block.push(next);
      // Each version is read by itself, since a removed line and its replacement may both open a string.
      for (const other of ["added", "removed"]) {
        const side = block.filter((at) => lines[at]?.kind !== other);
        const texts = side.map((at) => lines[at]?.text ?? "");
        const tokens = split(language, texts);
        for (const [position, at] of side.entries()) known.set(at, tokens[position]);
      }
      return known.get(index);
    };
  }, [lines, language, split]);
}
