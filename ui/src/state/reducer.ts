// Defines the page's copy of the core's state, and applies each change to it.

import type { Call, Change, ChatChange, Snapshot } from "../api";
import { reduceChat } from "./chatReducer";

export type Core = Snapshot & {
  /** The sequence number of the last snapshot. Anything may have changed at that point. */
  takenAt: number;
  /** For each server, the sequence number of the last event that added to its log. */
  logGrewAt: ReadonlyMap<string, number>;
  /** For each server, the sequence number of the last event that changed its traffic. */
  trafficChangedAt: ReadonlyMap<string, number>;
  /** For each `resourceKey`, the sequence number of the last update to that watched resource. */
  resourceUpdatedAt: ReadonlyMap<string, number>;
  /** The sequence number of the last event that may have changed the activity. */
  activityChangedAt: number;
  /** The sequence number of the last event that deleted activity. */
  activityDeletedAt: number;
  /** The sequence number of the last event that may have changed the list of chats. */
  chatsChangedAt?: number;
  /** The last change to any chat. The transcript store keeps the messages, and watches this field to update them. */
  chatChange?: ChatChange;
};

/**
 * How many ended calls are kept for each origin. The limit is per origin so that a polling view cannot evict the call
 * that it shows. Activity reads older calls from the database.
 */
export const ENDED_CALLS_KEPT = 200;

export function inFlight(call: Call): boolean {
  return call.outcome === "waiting" || call.outcome === "running";
}

export const resourceKey = (server: string, uri: string): string => JSON.stringify([server, uri]);

export function fromSnapshot(snapshot: Snapshot): Core {
  const { seq } = snapshot;
  return {
    ...snapshot,
    takenAt: seq,
    logGrewAt: new Map(),
    trafficChangedAt: new Map(),
    resourceUpdatedAt: new Map(),
    activityChangedAt: seq,
    activityDeletedAt: seq,
  };
}

function upsert<Item>(items: Item[], item: Item, same: (other: Item) => boolean): Item[] {
  const index = items.findIndex(same);
  return index < 0 ? [...items, item] : items.with(index, item);
}

/**
 * Adds or updates a call, and evicts the oldest ended ones. The updated call is never evicted, because the user may be
 * waiting to see it.
 */
function withCall(calls: Call[], call: Call): Call[] {
  const all = upsert(calls, call, (other) => other.id === call.id);
  const counts = (other: Call): boolean => other.origin === call.origin && !inFlight(other);
  let excess = all.filter(counts).length - ENDED_CALLS_KEPT;
  return all.filter((other) => other === call || !counts(other) || excess-- <= 0);
}

function altered(core: Core, change: Change, seq: number): Partial<Core> {
  switch (change.kind) {
    case "server":
      return { servers: upsert(core.servers, change.server, (other) => other.name === change.server.name) };
    case "server_removed":
      return { servers: core.servers.filter((server) => server.name !== change.name) };
    case "config_problem":
      return { configProblem: change.problem };
    case "question_asked":
      return { questions: upsert(core.questions, change.question, (other) => other.id === change.question.id) };
    case "question_closed":
      return { questions: core.questions.filter((question) => question.id !== change.id) };
    case "call": {
      const known = core.calls.some((call) => call.id === change.call.id && call.outcome === change.call.outcome);
      return { calls: withCall(core.calls, change.call), activityChangedAt: known ? core.activityChangedAt : seq };
    }
    case "rules":
      return { rules: change.rules };
    case "safeguards":
      return { safeguards: change.safeguards };
    case "secrets":
      return { secrets: change.state };
    case "settings":
      return { settings: change.settings };
    case "gateway":
      return { gateway: change.state };
    case "projects":
      return { projects: change.projects };
    case "calls_deleted": {
      const calls = core.calls.filter(({ id }) => !change.ids.includes(id));
      return { calls, activityChangedAt: seq, activityDeletedAt: seq };
    }
    case "copying":
      return { copying: change.copying };
    case "cleanup":
      return { cleanup: change.cleanup };
    case "log_grew":
      return { logGrewAt: new Map(core.logGrewAt).set(change.server, seq) };
    case "traffic_changed":
      return { trafficChangedAt: new Map(core.trafficChangedAt).set(change.server, seq) };
    case "resource_updated":
      return { resourceUpdatedAt: new Map(core.resourceUpdatedAt).set(resourceKey(change.server, change.uri), seq) };
    case "chat": {
      const listed = change.change.kind === "chat" || change.change.kind === "chat_removed";
      const chatsChangedAt = listed ? seq : core.chatsChangedAt;
      return { chat: reduceChat(core.chat, change.change), chatChange: change.change, chatsChangedAt };
    }
    case "store_changed":
      return { activityChangedAt: seq, chatsChangedAt: seq };
    default:
      return {};
  }
}

export function reduce(core: Core, change: Change, seq: number): Core {
  return { ...core, ...altered(core, change, seq), seq };
}
