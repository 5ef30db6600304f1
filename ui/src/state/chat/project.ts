// Tracks a chat's project. That of the chat that has not started yet is stored across restarts.

import { useShallow } from "zustand/react/shallow";
import { useConnection, useCore } from "../core";
import { recalled, remember, useRemembered } from "../remembered";
import { useReply } from "../useReply";

const NEW_PROJECT_KEY = "chat-project";

export function setNewChatProject(project: number | null): void {
  remember(NEW_PROJECT_KEY, project === null ? null : String(project));
}

/** Returns the project's id, or `null` if there is none or it has been removed. */
export function newChatProject(): number | null {
  const id = Number(recalled(NEW_PROJECT_KEY));
  return useConnection.getState().core?.projects.some((project) => project.id === id) ? id : null;
}

/** Returns the id of a chat's project, or `null` if it has none. A `null` chat is the one that has not started. */
export function useChatProject(chat: number | null): number | null {
  useRemembered(NEW_PROJECT_KEY);
  const revision = useCore(useShallow(({ projects, chatsChangedAt }) => [projects, chatsChangedAt]));
  const { reply } = useReply("chat_project", chat === null ? null : { chat }, revision);
  return chat === null ? newChatProject() : (reply ?? null);
}
