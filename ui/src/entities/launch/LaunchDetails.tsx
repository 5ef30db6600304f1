// Shows launch settings in full, as the user must see them before giving consent.

import type { ReactElement, ReactNode } from "react";
import type { Launch, LaunchReview, ReviewRow, Slot } from "../../api";
import { Checkbox } from "../../components/Checkbox";
import { PhraseText } from "../../components/PhraseText";
import { VisibleText } from "../../components/VisibleText";
import { type CheckboxSet, KeychainChoice } from "./KeychainChoice";

function Row({ label, values }: ReviewRow): ReactElement {
  return (
    <div>
      <dt className="dim">{label}</dt>
      {values.map((value) => (
        <dd key={JSON.stringify(value)} className="prose">
          <PhraseText phrase={value} />
        </dd>
      ))}
    </div>
  );
}

function SharedFolders({ launch, folders }: { launch: Launch; folders?: CheckboxSet<string> }): ReactNode {
  const fixed = [...new Set(launch.roots)].filter((root) => !folders?.offered.includes(root));
  return (
    fixed.length + (folders?.offered.length ?? 0) > 0 && (
      <div>
        <dt className="dim">Shared folders</dt>
        {fixed.map((root) => (
          <dd key={root} className="prose">
            <VisibleText className="mono" text={root} />
          </dd>
        ))}
        {folders?.offered.map((folder) => (
          <dd key={folder}>
            <Checkbox
              isSelected={folders.ticked.includes(folder)}
              onChange={(on) =>
                folders.onChange(folders.ticked.filter((other) => other !== folder).concat(on ? folder : []))
              }
            >
              <VisibleText className="mono" text={folder} />
            </Checkbox>
          </dd>
        ))}
        {launch.transport === "http" && (
          <dd className="dim launch-note">It is told their paths, and gets no access to them.</dd>
        )}
      </div>
    )
  );
}

function Access({ review: { access, confinement } }: { review: LaunchReview }): ReactNode {
  return (
    access && (
      <div>
        <dt className="dim">Access</dt>
        <dd className="prose">
          <strong className={confinement?.kind === "confined" ? "launch-safe" : "launch-warning"}>
            {access.label}.
          </strong>{" "}
          {access.meaning}
        </dd>
      </div>
    )
  );
}

type Props = { review: LaunchReview; folders?: CheckboxSet<string>; network?: ReactNode; secrets?: CheckboxSet<Slot> };

export function LaunchDetails({ review, folders, network, secrets }: Props): ReactElement {
  const { launch, rows } = review;
  return (
    <dl className="card launch">
      {rows.map((row) => (
        <Row key={row.label} {...row} />
      ))}
      <SharedFolders launch={launch} folders={folders} />
      {network && (
        <div>
          <dt className="dim">Network</dt>
          <dd>{network}</dd>
        </div>
      )}
      <Access review={review} />
      {secrets && <KeychainChoice launch={launch} {...secrets} />}
    </dl>
  );
}
