// Shows one server in an import review: its name, the values it needs, what would run and its rules.

import type { ReactElement, ReactNode } from "react";
import type { Candidate } from "../../api";
import { Badge } from "../../components/Badge";
import { Checkbox } from "../../components/Checkbox";
import { ErrorNotice, ErrorText, Notice } from "../../components/Notice";
import { TextField } from "../../components/TextField";
import { VisibleText, visible } from "../../components/VisibleText";
import { type Answer, isDuplicate, willStart } from "../../entities/import/answers";
import { DEFAULT_CHOICES } from "../../entities/launch/choices";
import { FollowChoice } from "../../entities/launch/FollowChoice";
import { LaunchBadge } from "../../entities/launch/LaunchBadge";
import { LaunchConsent } from "../../entities/launch/LaunchConsent";
import { ReadOnlyChoice } from "../../entities/launch/ReadOnlyChoice";
import { OfferPhrase, RulePhrase } from "../../entities/rule/ImportedPolicy";
import { FieldControl } from "./FieldControl";

type Part = { candidate: Candidate; answer: Answer; onAnswer: (change: Answer) => void };

/** `isTicked` is undefined for the only server in a review, which has no checkbox. */
type Props = Part & { isTicked?: boolean; children?: ReactNode };

export function CandidateCard({ isTicked, children, ...part }: Props): ReactElement {
  const { candidate, answer, onAnswer } = part;
  const { name, novelty, entry, review } = candidate;
  const isOpen = isTicked ?? true;
  const hasTick = isTicked !== undefined;
  return (
    <section className={hasTick ? "stack draft draft-among" : "stack draft"} aria-label={`Preview of ${visible(name)}`}>
      <div className="row draft-top">
        {hasTick && (
          <Checkbox
            aria-label={`Import ${visible(name)}`}
            isSelected={isTicked}
            onChange={(ticked) => onAnswer({ ticked })}
          />
        )}
        {isOpen && !isDuplicate(candidate) ? (
          <TextField
            label={!hasTick && "Name"}
            aria-label={hasTick ? "Name" : undefined}
            className="draft-name"
            value={answer.name ?? name}
            onChange={(name) => onAnswer({ name })}
          />
        ) : (
          <strong className="truncate">
            <VisibleText text={name} />
          </strong>
        )}
        <span className="row push row-end">
          {novelty.kind === "clash" && <Badge tone="attention">Renamed</Badge>}
          {entry.disabled && <Badge>Stays off</Badge>}
          {isDuplicate(candidate) ? <Badge>Duplicate</Badge> : isOpen && <LaunchBadge launch={review.launch} />}
        </span>
      </div>
      {isOpen ? <Details {...part} /> : <VisibleText className="mono dim truncate draft-line" text={review.line} />}
      {isTicked && willStart(candidate) && (
        <ReadOnlyChoice
          isSelected={answer.allowReadOnly ?? false}
          onChange={(allowReadOnly) => onAnswer({ allowReadOnly })}
        />
      )}
      {children}
    </section>
  );
}

function Details({ candidate, answer, onAnswer }: Part): ReactElement {
  const { description, novelty, fields, review, credentials, notes, missing, problem } = candidate;
  const { values = {}, folders = DEFAULT_CHOICES, followProject = false } = answer;
  const namesFolder = !review.followsProject && review.offeredFolders.length + review.launch.roots.length > 0;
  const remarks = [
    ...(novelty.kind === "clash" ? [`Another server is named ${novelty.wanted}.`] : []),
    ...(novelty.kind === "duplicate" ? [`It is the same as ${novelty.of}, so it is not added again.`] : []),
    ...notes,
  ];
  return (
    <>
      {description && <VisibleText className="dim prose" text={description} />}
      {fields.map((field) => (
        <FieldControl
          key={field.key}
          field={field}
          given={Object.hasOwn(values, field.key) ? values[field.key] : undefined}
          onChange={(given) => onAnswer({ values: { ...values, [field.key]: given } })}
        />
      ))}
      {(followProject || namesFolder) && (
        <FollowChoice isSelected={followProject} onChange={(followProject) => onAnswer({ followProject })} />
      )}
      <ErrorNotice error={problem ?? undefined} />
      {isDuplicate(candidate) ? (
        <VisibleText className="mono dim prose" text={review.line} />
      ) : (
        <LaunchConsent
          review={review}
          choices={folders}
          onChange={(folders) => onAnswer({ folders })}
          keychain={{
            offered: credentials,
            ticked: answer.secrets ?? credentials,
            onChange: (secrets) => onAnswer({ secrets }),
          }}
        />
      )}
      <Policy candidate={candidate} answer={answer} onAnswer={onAnswer} />
      {remarks.length > 0 && (
        <Notice>
          <VisibleText className="prose" text={remarks.join("\n")} />
        </Notice>
      )}
      {missing && !isDuplicate(candidate) && (
        <Notice tone="attention">
          <ErrorText error={missing} />
        </Notice>
      )}
      <ErrorNotice error={problem ? undefined : answer.failure} />
    </>
  );
}

function Policy({ candidate: { rules, offers }, answer, onAnswer }: Part): ReactNode {
  const taken = answer.offers ?? [];
  return (
    rules.length + offers.length > 0 && (
      <dl className="card launch">
        {rules.length > 0 && (
          <div>
            <dt className="dim">Rules</dt>
            {rules.map((rule) => (
              <dd key={JSON.stringify(rule)} className="prose">
                <RulePhrase {...rule} />
              </dd>
            ))}
          </div>
        )}
        {offers.length > 0 && (
          <div>
            <dt className="dim">Offered</dt>
            {offers.map((offer, index) => (
              <dd key={JSON.stringify(offer)}>
                <Checkbox
                  isSelected={taken.includes(index)}
                  onChange={(on) =>
                    onAnswer({ offers: taken.filter((other) => other !== index).concat(on ? index : []) })
                  }
                >
                  <OfferPhrase offer={offer} />
                </Checkbox>
              </dd>
            ))}
            <dd className="dim launch-note">These run something without asking, so only ticked ones are kept.</dd>
          </div>
        )}
      </dl>
    )
  );
}
