// An npm registry on loopback, so that the real npm and npx can install the guide's packages with no network.
// It serves the packages that tests/servers has installed, at their pinned versions.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

const SERVERS = join(import.meta.dirname, "../servers");
const manifestIn = (folder) => JSON.parse(readFileSync(join(SERVERS, folder, "package.json"), "utf8"));

/** Returns the registry's address. */
export async function startRegistry() {
  const { packages } = JSON.parse(readFileSync(join(SERVERS, "package-lock.json"), "utf8"));
  const folders = Object.keys(packages).filter((folder) => folder && existsSync(join(SERVERS, folder)));
  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url ?? "").slice(1);
    const packed = folders.find((folder) => path === `${folder}.tgz`);
    if (packed) {
      const args = ["--create", "--exclude=./node_modules", "--transform=s,^\\.,package,", "."];
      return spawn("tar", args, { cwd: join(SERVERS, packed) }).stdout.pipe(response);
    }
    // The shortest path is the copy at the top of node_modules, which counts as the latest.
    const copies = folders.filter((folder) => `/${folder}`.endsWith(`/node_modules/${path}`));
    const versions = copies
      .toSorted((one, other) => one.length - other.length)
      .map((folder) => ({ ...manifestIn(folder), dist: { tarball: `http://${request.headers.host}/${folder}.tgz` } }));
    if (versions.length === 0) return response.writeHead(404).end("{}");
    const byNumber = Object.fromEntries(versions.map((manifest) => [manifest.version, manifest]));
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ name: path, "dist-tags": { latest: versions[0].version }, versions: byNumber }));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/`;
}
