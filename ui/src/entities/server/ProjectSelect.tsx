// Chooses the project in which the window runs a server that follows the project.

import type { ReactElement } from "react";
import type { ServerView } from "../../api";
import { Select } from "../../components/Select";
import { visible } from "../../components/VisibleText";
import { useCore } from "../../state/core";
import { pickProject } from "../../state/projects";
import { send } from "../../state/toasts";

const ADD = "add";

export function ProjectSelect({ server: { name, windowProject } }: { server: ServerView }): ReactElement {
  const projects = useCore((core) => core.projects).filter(({ servers }) => servers?.includes(name) ?? true);
  async function choose(id: string): Promise<void> {
    const project = id === ADD ? (await pickProject())?.id : Number(id);
    if (project !== undefined) send("choose_project", { server: name, project });
  }
  const options = projects.map((project) => {
    // Two checkouts of one repository have the same name, so only their paths tell them apart.
    const isAmbiguous = projects.some((other) => other !== project && other.name === project.name);
    const text = isAmbiguous ? project.path : project.name;
    return { id: String(project.id), label: visible(text) };
  });
  return (
    <Select
      aria-label="Project"
      className="project-choice"
      placeholder="Choose a project…"
      value={windowProject === null ? null : String(windowProject)}
      onChange={choose}
      options={[...options, { id: ADD, label: "Add a folder…" }]}
    />
  );
}
