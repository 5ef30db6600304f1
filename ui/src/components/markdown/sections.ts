// Cuts Markdown where one block ends and the next begins, so that the pieces can be parsed apart.

/** A cut falls before an unindented line that follows a blank one, outside fenced code. */
export function sections(text: string): string[] {
  const cuts = [0];
  let fence: string | undefined;
  let afterBlank = false;
  let at = 0;
  for (const line of text.split("\n")) {
    if (!fence && afterBlank && /^\S/.test(line)) cuts.push(at);
    const [, marks, rest] = /^\s*(`{3,}|~{3,})(.*)/.exec(line) ?? [];
    if (!fence) fence = rest?.includes("`") ? undefined : marks;
    else if (marks?.startsWith(fence) && rest?.trim() === "") fence = undefined;
    afterBlank = line.trim() === "";
    at += line.length + 1;
  }
  return cuts.map((start, index) => text.slice(start, cuts[index + 1]));
}
