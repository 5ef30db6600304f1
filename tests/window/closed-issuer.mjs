// A server that wants a sign-in, at an issuer that registers no clients. It prints its URL.

import { createServer } from "node:http";

const server = createServer((request, response) => {
  const issuer = `http://${request.headers.host}`;
  const document = {
    "/.well-known/oauth-protected-resource/mcp": { resource: `${issuer}/mcp`, authorization_servers: [issuer] },
    "/.well-known/oauth-authorization-server": {
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
    },
  }[request.url];
  const challenge = `Bearer resource_metadata="${issuer}/.well-known/oauth-protected-resource/mcp"`;
  if (document) response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(document));
  else if (request.url === "/mcp") response.writeHead(401, { "www-authenticate": challenge }).end();
  else response.writeHead(404).end();
}).listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/mcp`));
