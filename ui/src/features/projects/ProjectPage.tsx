// Shows one project: who works there, what may run, which servers it may use, and its latest sessions.

import { FolderX, MessageSquarePlus } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Button as AriaButton } from "react-aria-components";
import { type Project, rpc } from "../../api";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { Confirm } from "../../components/Confirm";
import { EditDialog } from "../../components/EditDialog";
import { Empty, ErrorNotice, Pending } from "../../components/Notice";
import { Column, Page } from "../../components/Page";
import { QuotedName } from "../../components/QuotedName";
import { Section } from "../../components/Section";
import { ServerChoice } from "../../components/ServerChoice";
import { VisibleText } from "../../components/VisibleText";
import { ProjectInstructions } from "../../entities/chat/Instructions";
import { SessionRow } from "../../entities/session/SessionRow";
import { useSessions } from "../../entities/session/useSessions";
import { pluralize } from "../../lib/format";
import { openChat } from "../../state/chat/pane";
import { setNewChatProject } from "../../state/chat/project";
import { useCore } from "../../state/core";
import { openPage, openSession, usePlace } from "../../state/navigation";
import { useReply } from "../../state/useReply";

const SESSIONS_SHOWN = 12;

/** `rulesOf` draws the section with the rules of the project in this folder. */
type Props = { rulesOf: (folder: string) => ReactElement };

export function ProjectPage({ rulesOf }: Props): ReactElement {
  const id = usePlace().project;
  const project = useCore(({ projects }) => projects.find((project) => project.id === id));
  if (project) return <KnownProject key={project.id} project={project} rulesOf={rulesOf} />;
  return (
    <Page title="Project">
      <Empty
        icon={FolderX}
        title="This project has been removed"
        actions={<Button onPress={() => openPage("activity")}>Open Activity</Button>}
      >
        Its files are untouched, and its sessions stay in Activity.
      </Empty>
    </Page>
  );
}

function KnownProject({ project, rulesOf }: Props & { project: Project }): ReactElement {
  const { id, name, path } = project;
  const sessions = useSessions({ project: id }, SESSIONS_SHOWN);
  const folder = useReply("check_project", { id }, sessions.reply);
  const working = sessions.reply?.filter(({ now }) => now).length ?? 0;
  function chatHere(): void {
    setNewChatProject(id);
    openChat(null);
  }
  return (
    <Page
      title={<VisibleText text={name} />}
      beside={
        <>
          {folder.error ? (
            <Badge tone="danger">Unusable</Badge>
          ) : (
            working > 0 && <Badge tone="accent">{working} at work</Badge>
          )}
          <div className="row push row-end">
            <Button icon={MessageSquarePlus} isDisabled={Boolean(folder.error)} onPress={chatHere}>
              New chat here
            </Button>
            <Removal project={project} working={working} />
          </div>
        </>
      }
    >
      <Column>
        <div className="stack page-sections">
          <Section
            title="Folder"
            about="An app that starts in this folder, or in one inside it, works in this project."
          >
            <p className="card card-row mono">
              <VisibleText text={path} />
            </p>
            <ErrorNotice error={folder.error} onRetry={folder.retry} />
          </Section>
          {rulesOf(path)}
          <Servers project={project} />
          <Section title="Instructions" about="The model follows them in every chat in this project.">
            <ProjectInstructions project={id} />
          </Section>
          <Section title="Sessions">
            {!sessions.reply ? (
              <Pending what="the sessions" error={sessions.error} retry={sessions.retry} />
            ) : sessions.reply.length === 0 ? (
              <p className="card-none">Nobody has worked here yet. Start a connected app in the folder, or a chat.</p>
            ) : (
              <ul className="card">
                {sessions.reply.map((session) => (
                  <li key={session.id} className="project-session">
                    <AriaButton onPress={() => openSession(session.id)}>
                      <SessionRow session={session} />
                    </AriaButton>
                  </li>
                ))}
              </ul>
            )}
          </Section>
        </div>
      </Column>
    </Page>
  );
}

function Servers({ project: { id, name, servers } }: { project: Project }): ReactElement {
  const [draft, setDraft] = useState<{ servers: string[] | null }>();
  return (
    <Section
      title="Servers"
      about="Apps, chats and commands in this project can use only these."
      action={<Button onPress={() => setDraft({ servers })}>Choose…</Button>}
    >
      <p className="card card-row">
        <VisibleText text={servers === null ? "Every server" : servers.join(", ") || "No server"} />
      </p>
      {draft && (
        <EditDialog
          title={
            <>
              Which servers may <QuotedName name={name} /> use?
            </>
          }
          subtitle="Your rules still decide what may run."
          onSave={() => rpc("limit_project", { id, ...draft })}
          onClose={() => setDraft(undefined)}
        >
          <ServerChoice label="Servers" servers={draft.servers} onChange={(servers) => setDraft({ servers })} />
        </EditDialog>
      )}
    </Section>
  );
}

function Removal({ project: { id, name }, working }: { project: Project; working: number }): ReactElement {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button onPress={() => setAsking(true)}>Remove…</Button>
      {asking && (
        <Confirm
          title={
            <>
              Remove the project <QuotedName name={name} />?
            </>
          }
          verb="Remove"
          onConfirm={() => rpc("remove_project", { id })}
          onClose={() => setAsking(false)}
        >
          Its rules are revoked, and the servers that run in it stop.
          {working > 0 && ` That leaves ${pluralize(working, "session")} with no project.`} Its files and its activity
          stay.
        </Confirm>
      )}
    </>
  );
}
