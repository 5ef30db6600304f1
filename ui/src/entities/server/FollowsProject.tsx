// Explains why the window does not run a server that follows the project, and offers to try it in one.

import { type ReactElement, useState } from "react";
import { rpc, type ServerView } from "../../api";
import { Button } from "../../components/Button";
import { ErrorNotice, Notice } from "../../components/Notice";
import { Select } from "../../components/Select";
import { visible } from "../../components/VisibleText";
import { useCore } from "../../state/core";
import { useAction } from "../../state/useAction";
import { StateCardFrame } from "./StateCardFrame";

const WHERE = "This server follows the project, so it runs for apps and chats that have one.";

export function FollowsProject({ server: { name, toolCount } }: { server: ServerView }): ReactElement {
  const projects = useCore((core) => core.projects);
  const [chosen, choose] = useState<string>();
  const { busy, error, run } = useAction();
  if (toolCount !== null) return <Notice>{WHERE}</Notice>;
  const project = projects.find(({ id }) => String(id) === chosen) ?? projects[0];
  const footer = project && (
    <>
      <Select
        aria-label="Project"
        className="instance-choice"
        value={String(project.id)}
        onChange={choose}
        options={projects.map(({ id, name }) => ({ id: String(id), label: visible(name) }))}
      />
      <Button
        variant="primary"
        isPending={busy}
        onPress={() => run(() => rpc("try_in_project", { server: name, project: project.id }))}
      >
        Try it there
      </Button>
    </>
  );
  return (
    <StateCardFrame tone="neutral" badge="Asleep" title={`${visible(name)} has not run yet`} footer={footer}>
      <p className="dim">{WHERE}</p>
      <p className="dim">
        Its tools appear here after its first use.{" "}
        {project ? "To see them now, start it once in a project." : "To try it now, add a project in the sidebar."}
      </p>
      <ErrorNotice error={error} />
    </StateCardFrame>
  );
}
