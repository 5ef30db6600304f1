// The size of the .deb.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { REPOSITORY } from "../../window/harness/index.mjs";
import { alone } from "../figures.mjs";
import { BINARIES } from "../wicket.mjs";

export async function* measure() {
  const target = mkdtempSync(join(tmpdir(), "wicket-bench-"));
  try {
    const env = { ...process.env, CARGO_TARGET_DIR: target };
    execFileSync(join(REPOSITORY, "scripts/package"), ["--from", BINARIES], { env, stdio: "pipe" });
    const name = readdirSync(join(target, "package")).find((file) => file.endsWith(".deb"));
    yield alone("The .deb", "MB", statSync(join(target, "package", name)).size / 1e6, 20);
  } finally {
    rmSync(target, { recursive: true });
  }
}
