// Shows the progress of each folder's first copy, for which calls that may write are waiting.

import type { ReactNode } from "react";
import { ProgressMeter } from "../entities/call/ProgressMeter";
import { useCore } from "../state/core";

export function CopyingBanner(): ReactNode {
  const copying = useCore((core) => core.copying);
  return (
    copying.length > 0 && (
      <section className="copying" aria-label="Copies for undo">
        {copying.map(({ folder, progress }) => (
          <ProgressMeter
            key={folder}
            {...progress}
            message={`Copying ${folder} for undo. Calls that write wait for it.`}
          />
        ))}
      </section>
    )
  );
}
