// Shows text from a server or a model, with every invisible character spelled out.

import type { ReactElement, ReactNode } from "react";
import { HIDDEN_RANGES } from "../api/generated";

// The core decides which characters are hidden. Lone surrogates are added here, since only JavaScript strings hold them.
const HIDDEN = new RegExp(`([${HIDDEN_RANGES}\\p{Cs}]+)`, "u");

function spell(run: string): string {
  return Array.from(run, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`).join("");
}

/** Replaces hidden characters with escapes such as `\u{202e}`, for places that take only a string. */
export function visible(text: string): string {
  return text
    .split(HIDDEN)
    .map((part, index) => (index % 2 ? spell(part) : part))
    .join("");
}

/** Tints each escape, so that it looks different from text that contains the same characters literally. */
function marked(text: string, runs: RegExp): ReactNode[] {
  return text.split(runs).map((part, index) =>
    index % 2 ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: a part is identified only by its index
      <span key={index} className="hidden-character" title="A character that would not be visible">
        {spell(part)}
      </span>
    ) : (
      part
    ),
  );
}

/**
 * Spells out only direction controls. Use it for long text, where joiners and unusual spaces are normal but reordering
 * is not.
 */
export function withDirectionsShown(text: string): ReactNode[] {
  return marked(text, /(\p{Bidi_Control}+)/u);
}

/** Spells out every hidden character, for a piece of text whose parent keeps its direction apart. */
export function withHiddenShown(text: string): ReactNode[] {
  return marked(text, HIDDEN);
}

export function VisibleText({ text, className }: { text: string; className?: string }): ReactElement {
  // The `bdi` element keeps right-to-left text from reordering the words around it.
  return (
    <bdi dir="ltr" className={className}>
      {withHiddenShown(text)}
    </bdi>
  );
}
