// Adds a project from a folder that the user picks.

import { type Project, rpc } from "../api";
import { showError } from "./toasts";

/** Returns the project, or nothing if the user backs out or the folder cannot be one. */
export async function pickProject(): Promise<Project | undefined> {
  try {
    const folder = await rpc("pick_folder", {});
    return folder === null ? undefined : await rpc("add_project", { folder, servers: null });
  } catch (cause) {
    showError(cause);
    return undefined;
  }
}
