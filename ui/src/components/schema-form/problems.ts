// Hands validation errors down the form, so that each stands at the nearest field that is shown.

export interface Problem {
  /** The rest of the way from the field that holds this problem. */
  path: string[];
  message: string;
}

export function pointerSegments(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((segment) => segment.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** The problems at or below one child. */
export function problemsOf(problems: Problem[], child: string): Problem[] {
  return problems
    .filter(({ path }) => path[0] === child)
    .map(({ path, message }) => ({ path: path.slice(1), message }));
}

/** The messages that no shown child takes, each naming the place that it is about. */
export function messagesLeft(problems: Problem[], shownChildren: string[]): string[] {
  const shown = new Set(shownChildren);
  const messages = problems
    .filter(({ path: [child] }) => child === undefined || !shown.has(child))
    .map(({ path, message }) => (path.length > 0 ? `${path.join(" › ")}: ${message}` : message));
  return [...new Set(messages)];
}
