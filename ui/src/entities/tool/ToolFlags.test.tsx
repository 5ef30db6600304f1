// Tests the warning badges of a tool.

import { render } from "@testing-library/react";
import { expect, test } from "vitest";
import type { ToolSummary } from "../../api";
import { useConnection } from "../../state/core";
import { aSnapshot } from "../../state/fixtures.testing";
import { fromSnapshot } from "../../state/reducer";
import { ToolFlags } from "./ToolFlags";

const unaccepted = [
  { server: "a", tool: "changed", isNew: false },
  { server: "a", tool: "new", isNew: true },
];

test.each([
  ["a", "changed", true, "ChangedHidden characters"],
  ["a", "new", false, "New"],
  ["b", "changed", false, ""],
])("%s's tool %s has only its own flags", (server, name, hiddenCharacters, flags) => {
  useConnection.setState({ core: fromSnapshot(aSnapshot({ safeguards: { ...aSnapshot().safeguards, unaccepted } })) });
  const { container } = render(<ToolFlags server={server} tool={{ name, hiddenCharacters } as ToolSummary} />);
  expect(container.textContent).toBe(flags);
});
