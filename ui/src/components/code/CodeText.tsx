// Draws one line of code with its colours, its marked words and its hidden characters.

import type { ReactElement } from "react";
import { withHiddenShown } from "../VisibleText";
import type { Token } from "./useColours";

type Props = {
  text: string;
  tokens?: Token[];
  /** The text in pieces, of which every second one is marked. */
  words?: string[];
};

export function CodeText({ text, tokens = [{ text }], words = [text] }: Props): ReactElement {
  const parts: ReactElement[] = [];
  let token = 0;
  let used = 0;
  for (const [index, word] of words.entries()) {
    const spans: ReactElement[] = [];
    for (let left = word.length; left > 0 && token < tokens.length; ) {
      const { text: whole, className } = tokens[token] as Token;
      const piece = whole.slice(used, used + left);
      spans.push(
        <span key={spans.length} className={className}>
          {withHiddenShown(piece)}
        </span>,
      );
      left -= piece.length;
      used += piece.length;
      if (used === whole.length) [token, used] = [token + 1, 0];
    }
    parts.push(index % 2 ? <mark key={index}>{spans}</mark> : <span key={index}>{spans}</span>);
  }
  return (
    <bdi dir="ltr" className="code-text">
      {parts}
    </bdi>
  );
}
