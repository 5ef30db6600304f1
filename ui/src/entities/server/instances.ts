// Names a server's instances, and tracks the one whose log and traffic are shown.

import type { InstanceView, ServerView } from "../../api";
import { useUnsaved } from "../../state/unsaved";

/** Says whom an instance serves, such as "Claude Code in shop". */
export function instanceName({ owner, project }: InstanceView, { entry }: ServerView): string {
  const where = project ? ` in ${project.name}` : "";
  switch (owner.kind) {
    case "window":
      return entry?.instances === "shared" ? "Every session" : "This window and its chats";
    case "project":
      return `${entry?.instances === "session" ? "You" : "Every session"}${where}`;
    case "trial":
      return `Trial start${where}`;
    case "session":
      return `${owner.name ?? { person: "You", chat: "A chat", app: "An app", script: "A script" }[owner.of]}${where}`;
  }
}

/** Whether nothing keeps the server from answering. One that is asleep starts when it is used. */
export function isUsable({ state }: ServerView): boolean {
  return state.kind === "ready" || state.kind === "asleep";
}

/** Whether the server follows the project, and none has been chosen on its page. */
export function needsProject({ review, windowProject }: ServerView): boolean {
  return Boolean(review?.followsProject) && windowProject === null;
}

/** Returns the instance that the server's page works with, once it has been started. */
export function windowInstance({ instances, review, windowProject }: ServerView): InstanceView | undefined {
  return instances.find(({ owner, project, hasEnded }) =>
    review?.followsProject
      ? owner.kind === "project" && project?.id === windowProject && !hasEnded
      : owner.kind === "window",
  );
}

export function runningCount({ instances }: ServerView): number {
  return instances.filter(({ state }) => state.kind === "ready").length;
}

/** Returns the instance that was chosen on the server's page while it is still kept, and a way to choose another. */
export function useChosenInstance(server: ServerView): [InstanceView | undefined, (id?: number) => void] {
  const [id, choose] = useUnsaved<number>(`instance:${server.id}`);
  return [server.instances.find((instance) => instance.id === id), choose];
}
