// Values of the core's types for tests to start from.

import type { Call, Question, ServerView, Snapshot } from "../api";

export function aSnapshot(parts: Partial<Snapshot> = {}): Snapshot {
  return {
    seq: 0,
    configPath: "mcp.json",
    configProblem: null,
    servers: [],
    questions: [],
    calls: [],
    rules: [],
    ...parts,
  };
}

export function aServer(name: string, parts: Partial<ServerView> = {}): ServerView {
  return {
    name,
    entry: null,
    review: null,
    state: { kind: "off" },
    facts: null,
    toolCount: null,
    catalogRevision: 0,
    ...parts,
  };
}

export function aCall(id: number, parts: Partial<Call> = {}): Call {
  return {
    id,
    server: "files",
    tool: "write_file",
    origin: "person",
    risk: "destructive",
    verdict: "approved",
    reason: "",
    outcome: "ok",
    startedAt: 0,
    durationMs: null,
    error: null,
    progress: null,
    ...parts,
  };
}

export function anApproval(id: number, json = "{}"): Question {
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
      arguments: json,
      scopes: ["once", "tool"],
    },
  };
}
