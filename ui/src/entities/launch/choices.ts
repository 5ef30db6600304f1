// Tracks the user's choices in a launch review: the folders to share, the network, and the values to keep in the keychain.

import type { Launch, LaunchReview, Slot } from "../../api";

/**
 * The differences from the defaults, which share every offered folder, ask about each host of a confined server, and put
 * every credential in the keychain.
 */
export type Choices = {
  unshared: string[];
  /** Whether a confined server with no list of hosts keeps the whole network. */
  keepsNetwork?: boolean;
  /** The values that the user marked as secret, by `slotKey`. */
  marked: string[];
  /** The credentials that the user unticked, by `valueKey`, so that a new value in the same slot is ticked again. */
  unmarked: string[];
};

export const DEFAULT_CHOICES: Choices = { unshared: [], marked: [], unmarked: [] };

/** Returns every slot that can be made a secret, with its value. */
export function slotsOf(launch: Launch): [Slot, string][] {
  const named = (kind: "env" | "header", pairs: Record<string, string>): [Slot, string][] =>
    Object.entries(pairs).map(([name, value]) => [{ kind, name }, value]);
  if (launch.transport === "stdio") {
    return [
      ...named("env", launch.env),
      ...launch.args.map((value, index): [Slot, string] => [{ kind: "argument", index }, value]),
    ];
  }
  return [
    [{ kind: "url" }, launch.url],
    ...named("header", launch.headers),
    [{ kind: "client_secret" }, launch.oauth.clientSecret ?? ""],
    [{ kind: "private_key" }, launch.oauth.privateKey ?? ""],
  ];
}

export function slotId(slot: Slot): string {
  return `${slot.kind} ${"name" in slot ? slot.name : "index" in slot ? slot.index : ""}`;
}

export function includes(slots: Slot[], slot: Slot): boolean {
  return slots.some((other) => slotId(other) === slotId(slot));
}

/** An argument is identified by its text, because removing an earlier argument changes its index. */
const slotKey = ([slot, value]: [Slot, string]): string =>
  slot.kind === "argument" ? `argument ${value}` : slotId(slot);
const valueKey = (place: [Slot, string]): string => JSON.stringify([slotKey(place), place[1]]);

export function chosenFolders(review: LaunchReview, choices: Choices): string[] {
  return review.offeredFolders.filter((folder) => !choices.unshared.includes(folder));
}

/** Whether the server will be confined, and its settings say nothing of its network yet. */
export function canAskForHosts(review: LaunchReview, choices: Choices): boolean {
  const { confinement, launch } = review;
  const getsFolders =
    confinement?.kind === "unconfined" &&
    confinement.reason === "no_folders" &&
    chosenFolders(review, choices).length > 0;
  const isOpen = launch.transport === "stdio" && launch.network === null && !launch.offline;
  return isOpen && (confinement?.kind === "confined" || getsFolders);
}

export function asksForHosts(review: LaunchReview, choices: Choices): boolean {
  return !choices.keepsNetwork && canAskForHosts(review, choices);
}

function chosenSecrets({ launch, credentials }: LaunchReview, { marked, unmarked }: Choices): Slot[] {
  const isKept = (place: [Slot, string]): boolean =>
    includes(credentials, place[0]) ? !unmarked.includes(valueKey(place)) : marked.includes(slotKey(place));
  return slotsOf(launch)
    .filter(isKept)
    .map(([slot]) => slot);
}

export function withSecrets({ launch, credentials }: LaunchReview, choices: Choices, ticked: Slot[]): Choices {
  const places = slotsOf(launch);
  return {
    ...choices,
    marked: places.filter(([slot]) => includes(ticked, slot)).map(slotKey),
    unmarked: places.filter(([slot]) => includes(credentials, slot) && !includes(ticked, slot)).map(valueKey),
  };
}

/**
 * Returns the default choices for settings that are already in mcp.json. Without a keychain, values stay in the file so
 * that they are not lost.
 */
export function choicesForSaved(review: LaunchReview, hasKeychain: boolean): Choices {
  return hasKeychain ? DEFAULT_CHOICES : withSecrets(review, DEFAULT_CHOICES, []);
}

/** Returns the launch settings and the secrets to save. */
export function chosen(review: LaunchReview, choices: Choices): { launch: Launch; secrets: Slot[] } {
  const roots = [...review.launch.roots, ...chosenFolders(review, choices)];
  const network = asksForHosts(review, choices) && { network: [] };
  return { launch: { ...review.launch, roots, ...network }, secrets: chosenSecrets(review, choices) };
}
