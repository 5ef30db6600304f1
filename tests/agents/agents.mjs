// The three real agents: where each keeps its servers, and how it runs against the scripted model.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const MODULES = join(import.meta.dirname, "node_modules");
const PROMPT = "Fix the cart";

/**
 * @typedef {Record<string, { command: string, args: string[] }>} Servers
 *
 * @typedef {object} Agent
 * @property {string} name Its name for `wicket connect`.
 * @property {string} title
 * @property {(servers: Servers, isTrusted: boolean) => Record<string, string>} files Its settings, by their path in HOME.
 * @property {(url: string) => { command: string[], env: Record<string, string> }} launch Takes the model's address.
 */

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([key, it]) => [key, change(it)]));

const CODEX_SETTINGS = `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false

[features]
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
in_app_updates = false
enable_request_compression = false
`;

/** @type {Agent[]} */
export const AGENTS = [
  {
    name: "claude-code",
    title: "Claude Code",
    files: (servers, isTrusted) => ({
      ".claude.json": json({ mcpServers: servers }),
      ".claude/settings.json": json({
        permissions: { allow: isTrusted ? Object.keys(servers).map((name) => `mcp__${name}`) : [] },
      }),
    }),
    launch: (url) => ({
      command: [
        // The package's own `claude` is put in place by an install script, and none is run.
        join(MODULES, `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`),
        ...["-p", PROMPT, "--model", "claude-sonnet-4-5", "--permission-mode", "default"],
      ],
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: "unused",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        DISABLE_AUTOUPDATER: "1",
        ENABLE_TOOL_SEARCH: "false",
      },
    }),
  },
  {
    name: "codex",
    title: "Codex",
    files(servers, isTrusted) {
      const trust = isTrusted ? 'default_tools_approval_mode = "approve"\nrequired = true\n' : "";
      const table = ([name, { command, args }]) =>
        `\n[mcp_servers.${name}]\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}\n${trust}`;
      return { ".codex/config.toml": CODEX_SETTINGS + Object.entries(servers).map(table).join("") };
    },
    launch(url) {
      const provider = `{ name = "scripted", base_url = "${url}/v1", env_key = "MODEL_KEY", wire_api = "responses" }`;
      return {
        command: [join(MODULES, ".bin/codex"), "exec", "-c", `model_providers.scripted=${provider}`, PROMPT],
        env: { MODEL_KEY: "unused" },
      };
    },
  },
  {
    name: "gemini-cli",
    title: "Gemini CLI",
    files: (servers, isTrusted) => ({
      ".gemini/settings.json": json({
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        security: { auth: { selectedType: "gemini-api-key" } },
        mcpServers: mapValues(servers, (server) => (isTrusted ? { ...server, trust: true } : server)),
      }),
    }),
    launch: (url) => ({
      command: [join(MODULES, ".bin/gemini"), "-m", "gemini-2.5-pro", "-p", PROMPT],
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "unused", GEMINI_CLI_TRUST_WORKSPACE: "true" },
    }),
  },
];

/** Writes files by their paths in a folder. @param {string} folder @param {Record<string, string>} files */
export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}
