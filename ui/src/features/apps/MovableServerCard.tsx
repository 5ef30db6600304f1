// Shows one of an app's servers as it would be saved in Wicket, with the choices about it.

import type { ReactElement } from "react";
import type { MovableServer } from "../../api";
import { Badge } from "../../components/Badge";
import { Checkbox } from "../../components/Checkbox";
import { VisibleText, visible } from "../../components/VisibleText";
import { LaunchBadge } from "../../entities/launch/LaunchBadge";
import { LaunchDetails } from "../../entities/launch/LaunchDetails";
import { OfferPhrase, RulePhrase } from "../../entities/rule/ImportedPolicy";

type Props = {
  server: MovableServer;
  moves: boolean;
  follows: boolean;
  /** Whether the app's allow rules come along. Its hooks always do. */
  allowRules: boolean;
  onMoves: (moves: boolean) => void;
  onFollows: (follows: boolean) => void;
};

export function MovableServerCard({ server, moves, follows, allowRules, onMoves, onFollows }: Props): ReactElement {
  const { name, novelty, review, rules, offers, notes } = server.candidate;
  const taken = offers.filter(({ kind }) => allowRules || kind === "hook");
  return (
    <section className="stack movable" aria-label={visible(server.name)}>
      <div className="row">
        <Checkbox isSelected={moves} onChange={onMoves}>
          <strong>
            <VisibleText text={server.name} />
          </strong>
          {name !== server.name && <VisibleText className="dim" text={` as ${name}`} />}
        </Checkbox>
        {!moves ? (
          <Badge>Stays in the app</Badge>
        ) : novelty.kind === "duplicate" ? (
          <Badge>In Wicket already</Badge>
        ) : (
          <LaunchBadge launch={review.launch} />
        )}
        {moves && server.canFollow && (
          <span className="push" title="It works in each session's project, in place of this folder.">
            <Checkbox isSelected={follows} onChange={onFollows}>
              Follow the project
            </Checkbox>
          </span>
        )}
      </div>
      {moves && (
        <>
          <LaunchDetails review={review} />
          {rules.map((rule) => (
            <p key={JSON.stringify(rule)} className="prose">
              <RulePhrase {...rule} />
            </p>
          ))}
          {taken.map((offer) => (
            <p key={JSON.stringify(offer)} className="prose">
              <OfferPhrase offer={offer} />
            </p>
          ))}
          {notes.length > 0 && <VisibleText className="dim prose" text={notes.join("\n")} />}
        </>
      )}
    </section>
  );
}
