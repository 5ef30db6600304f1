// Shows launch settings for consent, with checkboxes for the folders to share, the network and the values to keep secret.

import type { ReactElement } from "react";
import type { LaunchReview, Slot } from "../../api";
import { Checkbox } from "../../components/Checkbox";
import { useReply } from "../../state/useReply";
import { asksForHosts, type Choices, canAskForHosts, chosen, chosenFolders, withSecrets } from "./choices";
import type { CheckboxSet } from "./KeychainChoice";
import { LaunchDetails } from "./LaunchDetails";

type ConsentProps = {
  review: LaunchReview;
  choices: Choices;
  onChange: (choices: Choices) => void;
  /** Overrides the keychain checkboxes, for a review whose credentials were already extracted. */
  keychain?: CheckboxSet<Slot>;
  /** Leaves out the checkbox for the network, in a form that has its own. */
  hasNetworkField?: boolean;
};

/** Shows the settings with `choices` applied. The caller should save `chosen(review, choices)`. */
export function LaunchConsent({ review, choices, onChange, keychain, hasNetworkField }: ConsentProps): ReactElement {
  const { launch, secrets } = chosen(review, choices);
  const offered = review.offeredFolders;
  const ticked = chosenFolders(review, choices);
  const asks = asksForHosts(review, choices);
  const isChanged = ticked.length > 0 || asks;
  const changed = useReply("review_launch", isChanged ? { launch } : null);
  const { confinement = null, access = null } = isChanged ? { ...changed.latest } : review;
  // The rows come only from a review of these very settings, never from an earlier reply.
  const { rows } = changed.reply ?? review;
  return (
    <LaunchDetails
      review={{ ...review, confinement, access, rows }}
      folders={{
        offered,
        ticked,
        onChange: (ticked) => onChange({ ...choices, unshared: offered.filter((folder) => !ticked.includes(folder)) }),
      }}
      network={
        !hasNetworkField &&
        canAskForHosts(review, choices) && (
          <Checkbox isSelected={asks} onChange={(on) => onChange({ ...choices, keepsNetwork: !on })}>
            Ask before it reaches a host
          </Checkbox>
        )
      }
      secrets={
        keychain ?? {
          offered: review.credentials,
          ticked: secrets,
          onChange: (ticked) => onChange(withSecrets(review, choices, ticked)),
        }
      }
    />
  );
}
