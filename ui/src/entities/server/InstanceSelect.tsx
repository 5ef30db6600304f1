// Chooses the instance whose log or traffic is shown. It appears only once a server has had several.

import type { ReactNode } from "react";
import type { ServerView } from "../../api";
import { Select } from "../../components/Select";
import { visible } from "../../components/VisibleText";
import { instanceName, useChosenInstance } from "./instances";

/** `fallback` is the instance that is shown until one is chosen. Without it, all are shown together. */
export function InstanceSelect({ server, fallback }: { server: ServerView; fallback?: number }): ReactNode {
  const [chosen, choose] = useChosenInstance(server);
  const options = server.instances.map((instance) => ({
    id: String(instance.id),
    label: `${visible(instanceName(instance, server))}${instance.hasEnded ? " (ended)" : ""}`,
  }));
  return (
    options.length > 1 && (
      <Select
        aria-label="Instance"
        className="instance-choice"
        value={String(chosen?.id ?? fallback ?? "all")}
        onChange={(id) => choose(id === "all" ? undefined : Number(id))}
        options={fallback === undefined ? [{ id: "all", label: "All instances" }, ...options] : options}
      />
    )
  );
}
