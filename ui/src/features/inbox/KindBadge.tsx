// Shows a question's kind as a badge.

import type { ReactElement } from "react";
import type { QuestionKind } from "../../api";
import { Badge } from "../../components/Badge";
import { LaunchBadge } from "../../entities/launch/LaunchBadge";
import { RiskBadge } from "../../entities/tool/RiskBadge";
import { newDestinations } from "./NewDestinations";

export function KindBadge({ ask }: { ask: QuestionKind }): ReactElement {
  switch (ask.kind) {
    case "approval":
      return (
        <>
          <RiskBadge risk={ask.risk} />
          {ask.undoability?.kind === "yes" && <Badge tone="accent">Can be undone</Badge>}
          {ask.undoability?.kind === "no" && <Badge>Cannot be undone</Badge>}
          {newDestinations(ask).length > 0 && <Badge tone="attention">New destination</Badge>}
          {ask.preview?.isOutsideProject && <Badge tone="attention">Outside the project</Badge>}
        </>
      );
    case "missed":
      return (
        <>
          <RiskBadge risk={ask.risk} />
          {ask.preview?.isOutsideProject && <Badge tone="attention">Outside the project</Badge>}
        </>
      );
    case "consent":
      return <LaunchBadge launch={ask.review.launch} />;
    case "host":
      return <Badge tone="attention">Network</Badge>;
    case "form":
      return <Badge tone="accent">Question from a server</Badge>;
    case "link":
    case "link_opened":
      return <Badge tone="accent">Link from a server</Badge>;
    case "sampling":
      return <Badge tone="accent">Model request from a server</Badge>;
    case "sign_in":
    case "signing_in":
      return <Badge tone="attention">Sign-in</Badge>;
    case "view":
      return <Badge tone="accent">Request from a view</Badge>;
    case "new_app":
      return <Badge tone="accent">New app</Badge>;
    case "new_project":
      return <Badge tone="accent">New project</Badge>;
    case "command":
      return <Badge tone="attention">Command line</Badge>;
  }
}
