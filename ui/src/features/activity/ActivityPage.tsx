// Shows the Activity page, either by session or as one list of calls.

import { type ReactElement, useState } from "react";
import { Page } from "../../components/Page";
import { RadioGroup } from "../../components/RadioGroup";
import { useCore } from "../../state/core";
import { type ActivityView, showActivityAs, usePlace } from "../../state/navigation";
import { AllCalls } from "./AllCalls";
import { CleanupProgress } from "./CleanupProgress";
import { Sessions } from "./Sessions";

export function ActivityPage(): ReactElement {
  // Until the user has chosen, sessions come first once there is a project to have them in.
  const [usual] = useState<ActivityView>(useCore(({ projects }) => projects.length > 0) ? "sessions" : "calls");
  const view = usePlace().activity ?? usual;
  const [actions, setActions] = useState<HTMLElement | null>(null);
  return (
    <Page
      title="Activity"
      beside={
        <>
          <RadioGroup
            segmented
            aria-label="Show activity as"
            value={view}
            onChange={showActivityAs}
            options={[
              { id: "sessions", label: "Sessions" },
              { id: "calls", label: "All calls" },
            ]}
          />
          <div ref={setActions} className="activity-actions" />
        </>
      }
    >
      <CleanupProgress />
      {view === "sessions" ? <Sessions /> : <AllCalls actionsIn={actions} />}
    </Page>
  );
}
