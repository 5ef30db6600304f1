// Gives a listed tool's risk: the person's label if there is one, and otherwise the server's claim.

import type { Risk } from "../../api";
import { useCore } from "../../state/core";

export function useRisk(server: string, tool: string, claimed: Risk): { risk: Risk; isLabelled: boolean } {
  const labelled = useCore(
    ({ safeguards }) => safeguards.labels.find((label) => label.server === server && label.tool === tool)?.hints?.risk,
  );
  return { risk: labelled ?? claimed, isLabelled: labelled !== undefined };
}
