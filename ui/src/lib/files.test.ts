// Tests the names and types that are derived from what a server sent.

import { expect, test } from "vitest";
import { essence, fileName } from "./files";

test.each([
  ["file:///a/..", "resource.txt"],
  ["x://a\\..\\.bashrc", "bashrc.txt"],
  ["x://a/b\u202egnp.sh?c/d", "b_gnp.sh"],
])("the URI %j suggests the plain file name %s", (uri, name) => {
  expect(fileName("resource", "text/plain", uri)).toBe(name);
});

test("a malformed type cannot add to a data: URL", () => {
  expect(essence("text/html,<b>")).toBe("application/octet-stream");
});
