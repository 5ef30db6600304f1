// Tests how a server's entry converts to and from form text.

import { expect, test } from "vitest";
import type { Launch } from "../../api";
import { type EntryFields, fromFields, toFields } from "./entryFields";

test.each<Launch>([
  {
    transport: "stdio",
    command: "python",
    args: ["-c", "a\nb", "", " c d "],
    env: { KEY: " v ", EMPTY: "" },
    cwd: "/a b",
    roots: ["/a b", "/c"],
    offline: true,
    network: ["api.example.com"],
    unconfined: false,
  },
  {
    transport: "http",
    url: "https://example.com/mcp",
    headers: { Authorization: "Bearer x" },
    via: "sse",
    tls: { caCert: "/pki/ca.pem", clientCert: "~/me.pem", clientKey: null },
    roots: ["/c"],
    oauth: {
      clientId: "wicket",
      clientSecret: "s",
      scopes: ["read", "write"],
      redirectUri: "http://127.0.0.1:1/back",
      issuer: "https://example.com",
      clientCredentials: true,
      privateKey: "a\nb\n",
      signingAlgorithm: "ES256",
      params: { access_type: "offline", resource: "" },
    },
  },
])("a $transport entry comes back from the form unchanged", (launch) => {
  const entry = {
    launch,
    timeout: 0.5,
    startTimeout: null,
    instances: "project" as const,
    idleTimeout: null,
    watch: null,
    disabled: false,
  };
  expect(fromFields(toFields("a", entry))).toEqual({ entry, problems: {} });
});

test.each<[Partial<EntryFields>, string[]]>([
  [{ name: " " }, ["name"]],
  [{ command: "" }, ["command"]],
  [{ transport: "http", command: "" }, ["url"]],
  [{ timeout: "soon", startTimeout: "0" }, ["timeout", "startTimeout"]],
  [
    {
      env: [
        ["A", "1"],
        ["A ", "2"],
      ],
    },
    ["env"],
  ],
  [{ env: [["", "1"]] }, ["env"]],
  [{ env: [["", ""]] }, []],
])("%j has problems in %j", (change, fields) => {
  expect(Object.keys(fromFields({ ...toFields("a", null), command: "npx", ...change }).problems)).toEqual(fields);
});
