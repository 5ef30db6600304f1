// Builds sample values of the core's types for tests.

import type { Call, LaunchReview, Program, Question, QuestionKind, ServerView, Snapshot } from "../api";

export function aSnapshot(parts: Partial<Snapshot> = {}): Snapshot {
  return {
    seq: 0,
    configPath: "mcp.json",
    configProblem: null,
    servers: [],
    questions: [],
    calls: [],
    cleanup: null,
    copying: [],
    rules: [],
    safeguards: { hooks: [], unaccepted: [], destinations: [], labels: [] },
    chat: { providers: [], defaultModel: null, turns: [] },
    secrets: { keychainProblem: null, secrets: [], signedIn: [] },
    settings: { clientMetadataUrl: null, instructions: null, retentionDays: null, registryUrl: null },
    projects: [],
    gateway: { apps: [], confirmCommands: true, httpPort: null, httpUrl: null, httpProblem: null },
    ...parts,
  };
}

export function aServer(name: string, parts: Partial<ServerView> = {}): ServerView {
  return {
    id: `id of ${name}`,
    name,
    entry: null,
    review: null,
    state: { kind: "off" },
    instances: [],
    leadingInstance: 0,
    windowProject: null,
    facts: null,
    toolCount: null,
    catalogRevision: 0,
    resourceCount: null,
    promptCount: null,
    resourceRevision: 0,
    watched: [],
    logLevel: null,
    ...parts,
  };
}

export function aReview(program: Partial<Program> = {}, parts: Partial<LaunchReview> = {}): LaunchReview {
  return {
    launch: {
      transport: "stdio",
      command: "npx",
      args: [],
      env: {},
      cwd: null,
      roots: [],
      offline: false,
      network: null,
      unconfined: false,
      ...program,
    },
    line: "npx",
    variables: [],
    secrets: [],
    credentials: [],
    confinement: { kind: "unconfined", reason: "no_folders" },
    offeredFolders: [],
    followsProject: false,
    rows: [],
    access: null,
    ...parts,
  };
}

export function aCall(id: number, parts: Partial<Call> = {}): Call {
  return {
    id,
    kind: "call",
    server: "files",
    tool: "write_file",
    origin: "person",
    chat: null,
    app: null,
    view: null,
    risk: "destructive",
    verdict: "approved",
    reason: "",
    rule: null,
    edited: false,
    outcome: "ok",
    startedAt: 0,
    durationMs: null,
    error: null,
    progress: null,
    task: null,
    outputProblems: [],
    session: 1,
    ...parts,
  };
}

export function anApproval(id: number, parts: Partial<Extract<QuestionKind, { kind: "approval" }>> = {}): Question {
  return {
    id,
    server: "files",
    ask: {
      kind: "approval",
      call: id,
      tool: `tool_${id}`,
      risk: "destructive",
      origin: "person",
      reason: "No rule covers it.",
      asker: null,
      project: null,
      preview: null,
      arguments: "{}",
      notRoutine: null,
      choices: [
        { scope: "once", label: [{ kind: "text", value: "Only this time" }], detail: [] },
        { scope: "tool", label: [{ kind: "text", value: "This tool, from now on" }], detail: [] },
      ],
      destinations: [],
      sightings: [],
      schema: "{}",
      change: null,
      exposed: [],
      ...parts,
    },
  };
}
