// oidc-provider, and an MCP server on the official SDK that takes only its tokens, on two loopback ports.
// Usage: node server.mjs [SECONDS that an access token lives]. It prints the MCP URL, and ends when stdin closes.

import { once } from "node:events";
import { createServer } from "node:http";
import { InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import Provider, { errors } from "oidc-provider";

const accessTokenTTL = Number(process.argv[2] ?? 3600);
const READ = "notes:read";
const WRITE = "notes:write";

async function listen() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  return { listener, origin: `http://127.0.0.1:${listener.address().port}` };
}

const [issuer, mcp] = [await listen(), await listen()];
const resource = `${mcp.origin}/mcp`;
const metadataPath = "/.well-known/oauth-protected-resource/mcp";

// When refresh tokens are issued, rotated and revoked is left to the provider's defaults.
const provider = new Provider(issuer.origin, {
  scopes: ["openid", "offline_access", READ, WRITE],
  ttl: { AccessToken: accessTokenTTL },
  features: {
    registration: { enabled: true },
    revocation: { enabled: true },
    resourceIndicators: {
      /** @param {unknown} _context @param {string} indicator */
      getResourceServerInfo(_context, indicator) {
        if (indicator !== resource) throw new errors.InvalidTarget();
        return { scope: `${READ} ${WRITE}`, audience: resource, accessTokenFormat: "opaque" };
      },
    },
  },
});
issuer.listener.on("request", provider.callback());

/** What a test may ask for at /facts. `tokens` holds every one issued, to search for. */
const facts = { logins: 0, refreshes: 0, revocations: 0, expiresAt: 0, tokens: /** @type {string[]} */ ([]) };
provider.on("grant.success", ({ oidc, body }) => {
  facts[oidc.params.grant_type === "refresh_token" ? "refreshes" : "logins"]++;
  facts.expiresAt = Date.now() + body.expires_in * 1000;
  facts.tokens.push(...[body.access_token, body.refresh_token].filter(Boolean));
});
provider.on("grant.revoked", () => facts.revocations++);

const verifier = {
  /** @param {string} token */
  async verifyAccessToken(token) {
    const found = await provider.AccessToken.find(token);
    if (found?.aud !== resource) throw new InvalidTokenError("Unknown token");
    const extra = { account: found.accountId };
    return { token, clientId: found.clientId, scopes: [...found.scopes], expiresAt: found.exp, extra };
  },
};

/** @param {string} text */
const say = (text) => ({ content: [{ type: "text", text }] });

function build() {
  const server = new McpServer({ name: "notes", version: "1.0.0" });
  server.registerTool(
    "whoami",
    { description: "Says who is signed in.", annotations: { readOnlyHint: true } },
    ({ authInfo }) => say(`Signed in as ${authInfo.extra.account}`),
  );
  server.registerTool(
    "add_note",
    { description: `Adds a note. Needs the scope ${WRITE}.`, annotations: { destructiveHint: false } },
    () => say("Added a note"),
  );
  return server;
}

const app = createMcpExpressApp();
app.get("/facts", (_request, response) => response.json(facts));
app.get(metadataPath, (_request, response) =>
  response.json({ resource, authorization_servers: [issuer.origin], scopes_supported: [READ] }),
);
app.use("/mcp", (request, response, next) => {
  const requiredScopes = [request.body?.params?.name === "add_note" ? WRITE : READ];
  const resourceMetadataUrl = mcp.origin + metadataPath;
  return requireBearerAuth({ verifier, requiredScopes, resourceMetadataUrl })(request, response, next);
});
app.post("/mcp", async (request, response) => {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await build().connect(transport);
  await transport.handleRequest(request, response, request.body);
});
app.all("/mcp", (_request, response) => response.sendStatus(405));
mcp.listener.on("request", app);

console.log(resource);
process.stdin.on("end", () => process.exit()).resume();
