// Shows as a badge whether a local server is confined.

import type { ReactNode } from "react";
import type { LaunchReview } from "../../api";
import { Badge } from "../../components/Badge";
import { VisibleText, visible } from "../../components/VisibleText";
import { PROJECT } from "./FollowChoice";

export function ConfinementBadge({ review }: { review: LaunchReview | null }): ReactNode {
  if (!review?.confinement || !review.access) return null;
  const { confinement } = review;
  const { label, meaning } = review.access;
  if (confinement.kind !== "confined") {
    return (
      <Badge tone={confinement.kind === "impossible" ? "danger" : "attention"} title={meaning}>
        {label}
      </Badge>
    );
  }
  const { folders, network } = confinement;
  const place =
    folders.length > 1 ? `${folders.length} folders` : (folders[0]?.match(/([^/]+)\/*$/)?.[1] ?? folders[0]);
  return (
    <span className="row confinement-badge">
      <Badge tone="accent" title={[meaning, ...folders.map(visible)].join("\n")}>
        {label}
        {place !== undefined && <VisibleText text={` to ${place === PROJECT ? "the project" : place}`} />}
        {!network && ", offline"}
      </Badge>
    </span>
  );
}
