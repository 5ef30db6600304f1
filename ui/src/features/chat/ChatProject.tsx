// Shows the menu in a chat's header that picks its project.

import { Check, Folder, FolderOpen } from "lucide-react";
import type { ReactElement } from "react";
import { Menu, MenuItem, MenuSection, MenuTrigger, Popover } from "react-aria-components";
import { rpc } from "../../api";
import { Button } from "../../components/Button";
import { VisibleText, visible } from "../../components/VisibleText";
import { setNewChatProject, useChatProject } from "../../state/chat/project";
import { useCore } from "../../state/core";
import { pickProject } from "../../state/projects";
import { showError } from "../../state/toasts";

const NONE = 0;

export function ChatProject({ chat }: { chat: number | null }): ReactElement {
  const projects = useCore((core) => core.projects);
  const chosen = useChatProject(chat);
  const project = projects.find(({ id }) => id === chosen);
  function choose(project: number | null): void {
    if (chat === null) setNewChatProject(project);
    else rpc("set_chat_project", { chat, project }).catch(showError);
  }
  const check = <Check size={14} className="popover-check" aria-hidden />;
  return (
    <MenuTrigger>
      {project ? (
        <Button
          variant="quiet"
          icon={FolderOpen}
          className="chat-project"
          aria-label={`Project: ${visible(project.name)}`}
        >
          <VisibleText className="truncate" text={project.name} />
        </Button>
      ) : (
        <Button variant="quiet" icon={Folder} aria-label="Project: none" />
      )}
      <Popover className="popover" placement="bottom end" offset={4}>
        <Menu>
          <MenuSection aria-label="Projects" selectionMode="single" selectedKeys={[project?.id ?? NONE]}>
            <MenuItem id={NONE} textValue="No project" className="popover-item" onAction={() => choose(null)}>
              {check}
              No project
            </MenuItem>
            {projects.map(({ id, name, path }) => (
              <MenuItem key={id} id={id} textValue={name} className="popover-item" onAction={() => choose(id)}>
                {check}
                <span>
                  <VisibleText text={name} />
                  <VisibleText className="chat-project-path" text={path} />
                </span>
              </MenuItem>
            ))}
          </MenuSection>
          <MenuItem
            textValue="Add a folder"
            className="popover-item"
            onAction={() => pickProject().then((added) => added && choose(added.id))}
          >
            {check}
            Add a folder…
          </MenuItem>
        </Menu>
      </Popover>
    </MenuTrigger>
  );
}
