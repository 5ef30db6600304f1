// The features of the command line. Each is a whole command, with its server's start.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { call } from "../../window/provider.mjs";
import { medianCost } from "./home.mjs";
import { many } from "./inputs.mjs";

const ROUNDS = 3;

/** @typedef {[string, RegExp, (() => string[])?]} Command Its words as shown, what it must print, and more arguments. */

/** Starts a registry on loopback, and returns its address. @param {import("./home.mjs").Home} home */
async function serveRegistry({ inputs, size }) {
  const entry = (/** @type {number} */ number) => ({
    server: { name: `example.shop/${inputs.name(number)}`, description: inputs.sentence(), version: "1.0.0" },
  });
  const page = JSON.stringify({ servers: many(size.servers, entry), metadata: {} });
  const server = createServer((_, response) => response.setHeader("content-type", "application/json").end(page));
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * Yields each feature's name and cost.
 * @param {import("./home.mjs").Home} home
 * @returns {AsyncGenerator<[string, import("./home.mjs").Cost]>}
 */
export async function* commands(home) {
  const { inputs, size, project, provider } = home;
  const { command, args } = home.entry("extra");
  const registry = await serveRegistry(home);
  const checks = many(size.checks, (number) => ({
    name: inputs.name(number),
    tool: "ping",
    expect: { text: "Done." },
  }));
  const records = home.write("records.json", { records: many(size.records, inputs.record) });
  const snippet = home.write("snippet.json", { mcpServers: home.entries("pasted") });
  home.write("user/.cursor/mcp.json", { mcpServers: home.entries("cursor") });
  const answer = () => inputs.prose(20).split(/(?<= )/);
  provider.script.push(answer(), answer(), [call("shop__report", {})], answer());
  const write = ["shop", "write_file", `path=${project}/notes.md`];
  const lastWrite = () => [`${home.sql("SELECT max(call) AS id FROM changes").id}`];

  /** These run once each, and later ones build on earlier ones. @type {Command[]} */
  const first = [
    ["add extra", /Added/, () => ["--root", project, "--network", "api.example", "--", command, ...args]],
    ["network allow extra cdn.example", /cdn/],
    ["network list extra", /cdn/],
    ["remove extra", /extra/],
    ["setting registry-url", /^/, () => [registry]],
    ["rule deny shop/drop_*", /Added/],
    ["destination add shop new@shop.example", /new@/],
    ["label shop/chatter read-only --closed", /chatter/],
    ["hook add shop/drop_table true", /hook/],
    ["project add", /new/, () => [home.desktop.folder("code/new")]],
    ["call, with the project's first copy", /Done/, () => [...write, "content=First"]],
    ["call, to write a file", /Done/, () => [...write, "content=Second"]],
    ["call shop ping --session nightly", /Done/],
    ["call shop report --session nightly", /owner/],
    ["session end nightly", /nightly/],
    ["chat --continue Go on", /Please/],
    ["chat Hello", /Please/],
    ["chat Read the report", /Please/],
    ["call, to edit many files", /Done/, () => ["shop", "append_to_all", `path=${project}/src`, "text=// Checked\n"]],
    ["undo", /Restored/, lastWrite],
    ["undo, of that undo", /Restored/, lastWrite],
  ];
  /** These can be repeated. @type {Command[]} */
  const repeated = [
    ["changes", /modified/, lastWrite],
    ["changes --diff", /Checked/, lastWrite],
    ["list", /shop/],
    ["export", /mcpServers/],
    ["trust shop --yes", /shop/],
    ["test shop", /tools/],
    ["registry search", /example\.shop/],
    ["import --dry-run", /pasted/, () => [snippet]],
    ["connect", /cursor/i],
    ["secret list", /TOKEN_0/],
    ["tools", /send_mail/],
    ["tools shop", /send_mail/],
    ["accept shop --yes", /no change/],
    ["search send a mail", /send_mail/],
    ["resources shop", /guide/],
    ["read shop docs://guide", /Please/],
    ["prompts shop", /brief/],
    ["prompt shop brief", /Please/],
    ["call shop ping", /Done/],
    ["call shop report", /owner/],
    ["call shop validate --args", /Done/, () => [`@${records}`]],
    ["call shop send_mail", /Done/, () => [`to=${home.known}`, `body=${inputs.prose(10)}`]],
    ["check", /checks passed/, () => [home.write("checks.json", { server: "shop", checks })]],
    ["rule list", /drop_/],
    ["destination list", /new@/],
    ["label", /chatter/],
    ["hook list", /drop_table/],
    ["project list", /new/],
    ["provider list", /scripted/],
    ["session list", /agent/],
    ["activity", /ping/],
    ["activity no-such-word", /Nothing/],
    ["activity --outcome failed", /Nothing/],
  ];
  /** @type {Command[]} */
  const last = [
    ["activity --export", /arguments/],
    ["activity --delete --yes --older-than 25d", /Deleted/],
    ["import", /pasted/, () => [snippet]],
    ["connect cursor --yes", /cursor/i],
    ["disconnect cursor --yes", /cursor/i],
  ];
  for (const group of [first, repeated, last]) {
    for (const [name, expected, more] of group) {
      const [words, remark] = name.split(", ");
      const place = /^(call|chat)/.test(words) ? ["--project", project] : [];
      const cost = await medianCost(group === repeated ? ROUNDS : 1, async () => {
        const { output, ...cost } = await home.time([...words.split(" "), ...(more?.() ?? []), ...place]);
        assert.ok(expected.test(output), `wicket ${name} printed: ${output.slice(-1000)}`);
        return cost;
      });
      yield [`\`wicket ${words}\`${remark ? `, ${remark}` : ""}`, cost];
    }
  }
}
