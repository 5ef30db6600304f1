// The peer: the MCP Inspector on loopback, and its page in Chromium.

import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../window/harness/index.mjs";
import { askDriver, freePort } from "../window/harness/webdriver.mjs";
import { Contender, SCREEN, serverName } from "./contender.mjs";

const LAUNCHER = join(
  import.meta.dirname,
  "node_modules/@modelcontextprotocol/inspector/clients/launcher/build/index.js",
);

const CHROMIUM_FLAGS = [
  "--window-position=0,0",
  `--window-size=${SCREEN}`,
  "--no-first-run",
  "--hide-crash-restore-bubble",
  "--password-store=basic",
  "--disable-extensions",
  // It reaches nothing but the Inspector.
  "--disable-background-networking",
  "--disable-component-update",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  // Its sandbox refuses root, and hides its processes' memory from others. The second flag drops the warning.
  "--no-sandbox",
  "--test-type",
];

export class Inspector extends Contender {
  #config = join(this.home, "mcp.json");

  /** @param {object} mcpServers */
  configure(mcpServers) {
    writeFileSync(this.#config, JSON.stringify({ mcpServers }));
  }

  /** Opens it as a person would, with no driver. @param {...string} flags For Chromium. */
  async launch(...flags) {
    const env = {
      HOST: "127.0.0.1",
      CLIENT_PORT: `${await freePort()}`,
      MCP_SANDBOX_PORT: "0",
      MCP_APP_ORIGIN_PORT: "0",
      MCP_AUTO_OPEN_ENABLED: "false",
    };
    const backend = this.spawn(process.execPath, [LAUNCHER, "--web", "--catalog", this.#config], env);
    const signal = AbortSignal.timeout(60_000);
    const url = () => /running at:\s+(http:\S+)\n/.exec(backend.output)?.[1];
    while (!url()) await once(backend.stdout, "data", { signal });
    const profile = `--user-data-dir=${this.desktop.folder("chromium")}`;
    // As an app it has no tabs or address bar, which would only slow it down.
    this.spawn("chromium", [...CHROMIUM_FLAGS, profile, ...flags, `--app=${url()}`]);
  }

  async start() {
    const [debugging, port] = [await freePort(), await freePort()];
    await this.launch(`--remote-debugging-port=${debugging}`);
    this.spawn("chromedriver", [`--port=${port}`]);
    const driver = `http://127.0.0.1:${port}`;
    await until("chromedriver to listen", () => askDriver("GET", `${driver}/status`).catch(() => false));
    const browser = { debuggerAddress: `127.0.0.1:${debugging}` };
    const capabilities = { alwaysMatch: { "goog:chromeOptions": browser, timeouts: { script: 120_000 } } };
    const { sessionId } = await askDriver("POST", `${driver}/session`, { capabilities });
    this.session.send = (method, path, body) => askDriver(method, `${driver}/session/${sessionId}${path}`, body);
  }

  /** Opens the tool "big" beside the list of all, and returns the button that runs it. @param {number} tools */
  async openBig(tools) {
    await this.page.byCss("input[role=switch]").click();
    await this.page.byCss("label").having("Tools").click();
    await this.page.byCss("h1, h2, h3, h4").having(`Tools (${tools})`).waitFor();
    await this.page.byCss("button").having("big").click();
    return this.page.byCss("button").having("Execute Tool");
  }

  /** Calls echo from the command line, and returns what was printed. @param {string} message */
  echo(message) {
    const call = ["--method", "tools/call", "--tool-name", "echo", "--tool-arg", `message=${message}`];
    const server = ["--config", this.#config, "--server", serverName(0)];
    return this.desktop.run(process.execPath, [LAUNCHER, "--cli", ...server, ...call]);
  }
}
