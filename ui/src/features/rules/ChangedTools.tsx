// Shows a banner while a server has changed or new tools that the user has not accepted.

import { type ReactElement, type ReactNode, useState } from "react";
import type { ServerView } from "../../api";
import { Button } from "../../components/Button";
import { Notice } from "../../components/Notice";
import { pluralize } from "../../lib/format";
import { useCore } from "../../state/core";
import { ToolChangesDialog } from "./ToolChangesDialog";

export function ChangedToolsBanner({ server }: { server: ServerView }): ReactNode {
  const waiting = useCore((core) => core.safeguards.unaccepted).filter((tool) => tool.server === server.name);
  const added = waiting.filter((tool) => tool.isNew).length;
  const hasInstructions = waiting.some(({ tool }) => tool === "");
  const counts = { changed: waiting.length - added - Number(hasInstructions), added, hasInstructions };
  return waiting.length > 0 && <Banner server={server} {...counts} />;
}

type Props = { server: ServerView; changed: number; added: number; hasInstructions: boolean };

function Banner({ server, changed, added, hasInstructions }: Props): ReactElement {
  const [reviewing, setReviewing] = useState(false);
  const news = [
    hasInstructions && "Its instructions have changed",
    changed > 0 && `${pluralize(changed, "tool")} ${changed === 1 ? "has" : "have"} changed`,
    added > 0 && `${pluralize(added, "tool")} ${added === 1 ? "is" : "are"} new`,
  ];
  return (
    <div className="banner changes-banner">
      <Notice
        tone={changed > 0 || hasInstructions ? "attention" : "neutral"}
        actions={<Button onPress={() => setReviewing(true)}>Review changes</Button>}
      >
        <strong>{news.filter(Boolean).join(" and ")}.</strong>{" "}
        {changed > 0 &&
          `Models cannot use ${changed === 1 && added === 0 ? "it" : "what has changed"} until you accept.`}
        {changed === 0 && hasInstructions && "Apps do not get them until you accept."}
      </Notice>
      {reviewing && <ToolChangesDialog server={server} onClose={() => setReviewing(false)} />}
    </div>
  );
}
