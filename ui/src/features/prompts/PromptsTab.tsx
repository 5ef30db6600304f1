// Shows a server's Prompts tab: the list beside the chosen prompt.

import { MousePointerClick, ScrollText } from "lucide-react";
import type { ReactElement } from "react";
import type { ServerView } from "../../api";
import { ErrorBoundary } from "../../components/ErrorBoundary";
import { Empty, Pending } from "../../components/Notice";
import { Column } from "../../components/Page";
import { ItemList } from "../../entities/catalog/ItemList";
import { ItemRow } from "../../entities/catalog/ItemRow";
import { NothingListed } from "../../entities/catalog/NothingListed";
import { isUsable } from "../../entities/server/instances";
import { StateCard } from "../../entities/server/StateCard";
import { chooseItem, openItem, useChosenItem } from "../../state/navigation";
import { useReply } from "../../state/useReply";
import { PromptPage } from "./PromptPage";

export function PromptsTab({ server }: { server: ServerView }): ReactElement {
  const { name, state, resourceRevision } = server;
  const { reply, error, retry } = useReply("list_prompts", { server: name }, `${resourceRevision} ${state.kind}`);
  const id = useChosenItem(name, "prompts");
  if (!reply || id === undefined) return <Pending what="the prompts" error={error} retry={retry} />;
  const { prompts, notices } = reply;
  if (prompts.length === 0) return <NothingListed server={server} what="prompts" icon={ScrollText} notices={notices} />;

  const chosen = prompts.find((prompt) => prompt.name === id?.key);
  return (
    <>
      <ItemList
        server={name}
        noun="prompt"
        items={prompts}
        notices={notices}
        chosen={chosen}
        onChoose={(prompt) => chooseItem(name, { kind: "prompt", key: prompt.name })}
        onOpen={(prompt) => openItem(name, { kind: "prompt", key: prompt.name })}
      >
        {(prompt) => <ItemRow name={prompt.name} detail={prompt.description || (prompt.title ?? "")} />}
      </ItemList>
      <Column key={chosen?.name}>
        <StateCard server={server} brief={chosen !== undefined} />
        {chosen ? (
          <ErrorBoundary>
            <PromptPage server={name} prompt={chosen} />
          </ErrorBoundary>
        ) : (
          isUsable(server) && (
            <Empty icon={MousePointerClick} title="Choose a prompt">
              Fill it in, see what it says, and send it to the chat. There, typing / does the same.
            </Empty>
          )
        )}
      </Column>
    </>
  );
}
