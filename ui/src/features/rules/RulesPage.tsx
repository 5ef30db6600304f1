// Shows the Rules page: the rules, the remembered destinations and the hooks.

import type { ReactElement } from "react";
import { Column, Page } from "../../components/Page";
import { Destinations } from "./Destinations";
import { Hooks } from "./Hooks";
import { Rules } from "./Rules";

export function RulesPage(): ReactElement {
  return (
    <Page title="Rules">
      <Column>
        <div className="stack page-sections">
          <Rules />
          <Destinations />
          <Hooks />
        </div>
      </Column>
    </Page>
  );
}
