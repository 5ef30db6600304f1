// Holds the project of the chat that has not started yet. It is stored across restarts.

import { useConnection, useCore } from "../core";
import { recalled, remember, useRemembered } from "../remembered";

const NEW_PROJECT_KEY = "chat-project";

export function setNewChatProject(project: number | null): void {
  remember(NEW_PROJECT_KEY, project === null ? null : String(project));
}

/** Returns the project's id, or `null` if there is none or it has been removed. */
export function newChatProject(): number | null {
  const id = Number(recalled(NEW_PROJECT_KEY));
  return useConnection.getState().core?.projects.some((project) => project.id === id) ? id : null;
}

export function useNewChatProject(): number | null {
  useRemembered(NEW_PROJECT_KEY);
  useCore((core) => core.projects);
  return newChatProject();
}
