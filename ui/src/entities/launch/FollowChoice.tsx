// Offers to put the session's project in place of a server's folder.

import type { ReactElement } from "react";
import { Checkbox } from "../../components/Checkbox";

// biome-ignore lint/suspicious/noTemplateCurlyInString: it is the syntax of mcp.json
export const PROJECT = "${project}";

type Props = { isSelected: boolean; isDisabled?: boolean; onChange: (isSelected: boolean) => void };

export function FollowChoice(props: Props): ReactElement {
  return (
    <Checkbox {...props}>
      Follow the project <span className="dim">(each session's project takes the place of its folder)</span>
    </Checkbox>
  );
}
