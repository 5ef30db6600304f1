// Shows a server's Resources tab: its resources and templates beside the chosen one.

import { FileText, MousePointerClick } from "lucide-react";
import { type ReactElement, useMemo } from "react";
import type { ServerView } from "../../api";
import { Badge } from "../../components/Badge";
import { ErrorBoundary } from "../../components/ErrorBoundary";
import { Empty, Pending } from "../../components/Notice";
import { Column } from "../../components/Page";
import { ItemList } from "../../entities/catalog/ItemList";
import { ItemRow } from "../../entities/catalog/ItemRow";
import { NothingListed } from "../../entities/catalog/NothingListed";
import { idOf, listed, unlisted } from "../../entities/catalog/resourceItems";
import { isUsable } from "../../entities/server/instances";
import { StateCard } from "../../entities/server/StateCard";
import { chooseItem, openItem, useChosenItem } from "../../state/navigation";
import { useReply } from "../../state/useReply";
import { ResourcePage } from "./ResourcePage";

export function ResourcesTab({ server }: { server: ServerView }): ReactElement {
  const { name, state, watched, resourceRevision } = server;
  const { reply, error, retry } = useReply("list_resources", { server: name }, `${resourceRevision} ${state.kind}`);
  const items = useMemo(() => {
    const offered = reply ? [...reply.templates, ...reply.resources].map(listed) : [];
    // A watched resource is always listed, even if it came from a template or a link.
    return offered.concat(watched.filter((uri) => !offered.some(({ address }) => address === uri)).map(unlisted));
  }, [reply, watched]);
  const id = useChosenItem(name, "resources");
  if (!reply || id === undefined) return <Pending what="the resources" error={error} retry={retry} />;

  const found = items.find((item) => item.address === id?.key && idOf(item).kind === id.kind);
  const chosen = found ?? (id?.kind === "resource" ? unlisted(id.key) : undefined);
  if (items.length === 0 && !chosen) {
    return <NothingListed server={server} what="resources" icon={FileText} notices={reply.notices} />;
  }
  return (
    <>
      {items.length > 0 && (
        <ItemList
          server={name}
          noun="resource"
          items={items}
          notices={reply.notices}
          chosen={found}
          onChoose={(item) => chooseItem(name, idOf(item))}
          onOpen={(item) => openItem(name, idOf(item))}
        >
          {(item) => (
            <ItemRow name={item.name} detail={item.address}>
              {item.fields && <Badge>Template</Badge>}
              {watched.includes(item.address) && <Badge tone="accent">Watched</Badge>}
            </ItemRow>
          )}
        </ItemList>
      )}
      <Column key={JSON.stringify(id)}>
        <StateCard server={server} brief={chosen !== undefined} />
        {chosen ? (
          <ErrorBoundary>
            <ResourcePage server={server} item={chosen} />
          </ErrorBoundary>
        ) : (
          isUsable(server) && (
            <Empty icon={MousePointerClick} title="Choose a resource">
              Read it here, save it, or attach it to a chat. A template asks for its parts first.
            </Empty>
          )
        )}
      </Column>
    </>
  );
}
