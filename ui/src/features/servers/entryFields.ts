// Converts a server's entry to and from the text in its form.

import type { Instances, Launch, OAuth, ServerEntry, Tls, Via } from "../../api";
import { type Choices, DEFAULT_CHOICES } from "../../entities/launch/choices";

export type OAuthText = Record<Exclude<keyof OAuth, "clientCredentials" | "params">, string> & {
  clientCredentials: boolean;
  params: string[][];
};

export type TlsText = Record<keyof Tls, string>;

/**
 * The form's state. It holds the fields of both transports, so that switching loses nothing. Each list item is a row of
 * cells.
 */
export type EntryFields = {
  name: string;
  transport: Launch["transport"];
  command: string;
  args: string[][];
  env: string[][];
  cwd: string;
  url: string;
  headers: string[][];
  via: Via;
  oauth: OAuthText;
  tls: TlsText;
  roots: string[][];
  offline: boolean;
  /** The allowed hosts, or `null` if the program has no list. */
  network: string[][] | null;
  unconfined: boolean;
  choices: Choices;
  timeout: string;
  startTimeout: string;
  instances: Instances;
  idleTimeout: string;
  watch: ServerEntry["watch"];
  /** The launch settings that filled the form. Settings that have no field are kept from here. */
  original?: Launch;
};

type Problems = Partial<Record<keyof EntryFields, string>>;

function oauthText(oauth: OAuth | undefined): OAuthText {
  return {
    clientId: oauth?.clientId ?? "",
    clientSecret: oauth?.clientSecret ?? "",
    scopes: oauth?.scopes.join(" ") ?? "",
    redirectUri: oauth?.redirectUri ?? "",
    issuer: oauth?.issuer ?? "",
    clientCredentials: oauth?.clientCredentials ?? false,
    privateKey: oauth?.privateKey ?? "",
    signingAlgorithm: oauth?.signingAlgorithm ?? "",
    params: Object.entries(oauth?.params ?? {}),
  };
}

function oauthOf(text: OAuthText, params: OAuth["params"]): OAuth {
  return {
    clientId: text.clientId.trim() || null,
    clientSecret: text.clientSecret || null,
    scopes: text.scopes.split(/\s+/).filter(Boolean),
    redirectUri: text.redirectUri.trim() || null,
    issuer: text.issuer.trim() || null,
    clientCredentials: text.clientCredentials,
    privateKey: text.privateKey || null,
    signingAlgorithm: text.signingAlgorithm.trim() || null,
    params,
  };
}

function tlsText(tls: Tls | undefined): TlsText {
  return { caCert: tls?.caCert ?? "", clientCert: tls?.clientCert ?? "", clientKey: tls?.clientKey ?? "" };
}

function tlsOf(text: TlsText): Tls {
  return {
    caCert: text.caCert.trim() || null,
    clientCert: text.clientCert.trim() || null,
    clientKey: text.clientKey.trim() || null,
  };
}

export function toFields(name: string, entry: (Partial<ServerEntry> & { launch: Launch }) | null): EntryFields {
  const program = entry?.launch.transport === "stdio" ? entry.launch : undefined;
  const remote = entry?.launch.transport === "http" ? entry.launch : undefined;
  return {
    name,
    transport: remote ? "http" : "stdio",
    command: program?.command ?? "",
    args: program?.args.map((argument) => [argument]) ?? [],
    env: Object.entries(program?.env ?? {}),
    cwd: program?.cwd ?? "",
    url: remote?.url ?? "",
    headers: Object.entries(remote?.headers ?? {}),
    via: remote?.via ?? "auto",
    oauth: oauthText(remote?.oauth),
    tls: tlsText(remote?.tls),
    roots: entry?.launch.roots.map((root) => [root]) ?? [],
    offline: program?.offline ?? false,
    network: program?.network?.map((host) => [host]) ?? null,
    unconfined: program?.unconfined ?? false,
    // A saved server keeps the network that it has until the user changes that.
    choices: entry ? { ...DEFAULT_CHOICES, keepsNetwork: true } : DEFAULT_CHOICES,
    timeout: String(entry?.timeout ?? ""),
    startTimeout: String(entry?.startTimeout ?? ""),
    instances: entry?.instances ?? "session",
    idleTimeout: String(entry?.idleTimeout ?? ""),
    watch: entry?.watch ?? null,
    original: entry?.launch,
  };
}

/** Builds an entry from the form. Save it only if `problems` is empty. */
export function fromFields(fields: EntryFields): { entry: ServerEntry; problems: Problems } {
  const problems: Problems = {};

  function required(field: "name" | "command" | "url", problem: string): string {
    if (!fields[field].trim()) problems[field] = problem;
    return fields[field].trim();
  }

  function seconds(field: "timeout" | "startTimeout" | "idleTimeout"): number | null {
    if (!fields[field].trim()) return null;
    const value = Number(fields[field]);
    if (field === "idleTimeout" && value === 0) return value;
    if (!(value > 0 && Number.isFinite(value))) problems[field] = "Enter a number of seconds above 0.";
    return value;
  }

  function pairs(field: "env" | "headers" | "oauth", rows: string[][]): Record<string, string> {
    const named = new Map<string, string>();
    for (const [cell = "", value = ""] of rows) {
      const key = cell.trim();
      if (named.has(key)) problems[field] = `${key} is there twice. Remove one.`;
      if (key) named.set(key, value);
      else if (value) problems[field] = "Give every value a name.";
    }
    return Object.fromEntries(named);
  }

  required("name", "Enter a name.");
  const kept = fields.original?.transport === fields.transport ? fields.original : undefined;
  const roots = fields.roots.flat().filter((root) => root.trim());
  const launch: Launch =
    fields.transport === "stdio"
      ? {
          ...kept,
          transport: "stdio",
          command: required("command", "Enter the program to run."),
          args: fields.args.flat(),
          env: pairs("env", fields.env),
          cwd: fields.cwd.trim() ? fields.cwd : null,
          roots,
          offline: fields.offline,
          network: fields.network?.flatMap(([host = ""]) => host.trim() || []) ?? null,
          unconfined: fields.unconfined,
        }
      : {
          ...kept,
          transport: "http",
          url: required("url", "Enter the server's URL."),
          headers: pairs("headers", fields.headers),
          via: fields.via,
          oauth: oauthOf(fields.oauth, pairs("oauth", fields.oauth.params)),
          tls: tlsOf(fields.tls),
          roots,
        };
  return {
    entry: {
      launch,
      timeout: seconds("timeout"),
      startTimeout: seconds("startTimeout"),
      instances: fields.instances,
      idleTimeout: seconds("idleTimeout"),
      watch: fields.watch,
      disabled: false,
    },
    problems,
  };
}
