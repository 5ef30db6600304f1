// Shows the sidebar's list of projects, each with who is working there.

import { Folder, Plus } from "lucide-react";
import type { ReactElement } from "react";
import { Button as AriaButton, VisuallyHidden } from "react-aria-components";
import { Button } from "../components/Button";
import { VisibleText } from "../components/VisibleText";
import { namesOf } from "../entities/session/labels";
import { useSessions } from "../entities/session/useSessions";
import { useCore } from "../state/core";
import { openProject } from "../state/navigation";
import { pickProject } from "../state/projects";

const MAX_AT_WORK = 500;

/** `current` is the id of the project whose page is open. */
export function SidebarProjects({ current }: { current: number | null }): ReactElement {
  const projects = useCore((core) => core.projects);
  const sessions = useSessions(projects.length > 0 ? { now: true } : null, MAX_AT_WORK).latest ?? [];
  return (
    <>
      <div className="row sidebar-heading">
        <h2>Projects</h2>
        <Button
          variant="link"
          size="small"
          icon={Plus}
          className="push"
          aria-label="Add a project"
          onPress={() => pickProject().then((project) => project && openProject(project.id))}
        >
          Add
        </Button>
      </div>
      <nav aria-label="Projects" className="sidebar-list sidebar-projects">
        {projects.map(({ id, name, path }) => {
          const here = sessions.filter(({ projectId }) => projectId === id);
          const workers = here.length > 1 ? `${here.length} at work` : here[0] && namesOf(here[0]).who;
          return (
            <AriaButton
              key={id}
              className="row sidebar-item"
              aria-current={id === current && "page"}
              render={(dom) => <button {...dom} title={path} />}
              onPress={() => openProject(id)}
            >
              <Folder size={15} className="dim" aria-hidden />
              <VisibleText className="truncate" text={name} />
              {workers && <VisuallyHidden elementType="span">,</VisuallyHidden>}
              {workers && <VisibleText className="dim sidebar-state sidebar-workers" text={workers} />}
            </AriaButton>
          );
        })}
        {projects.length === 0 && <p className="dim sidebar-none">None yet. Add a folder that you work in.</p>}
      </nav>
    </>
  );
}
