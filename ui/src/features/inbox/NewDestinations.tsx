// Says which of a call's destinations are new, and in which result each first appeared.

import { type ReactElement, type ReactNode, useState } from "react";
import type { Approval, Destination, Sighting } from "../../api";
import { Button } from "../../components/Button";
import { Notice } from "../../components/Notice";
import { VisibleText } from "../../components/VisibleText";
import { formatMinute } from "../../lib/format";

/** The arguments show the rest, each with its badge. */
const MOST_LISTED = 5;

/** Returns each new destination once. The person's own run has none, since they filled in its form. */
export function newDestinations({ destinations, origin }: Approval): Destination[] {
  const unknown = destinations.filter(({ standing }) => standing === "new" && origin !== "person");
  return [...new Map(unknown.map((destination) => [destination.value, destination])).values()];
}

/** Whether the rules would cover the call if its destinations were known, which makes those the whole question. */
export function isAboutDestinations(ask: Approval): boolean {
  return newDestinations(ask).length > 0 && ask.choices.some(({ scope }) => scope === "remember");
}

export function NewDestinations({ ask }: { ask: Approval }): ReactNode {
  const all = newDestinations(ask);
  if (all.length === 0) return null;
  return (
    <Notice tone="attention">
      {all.slice(0, MOST_LISTED).map((destination) => (
        <NewDestination
          key={destination.value}
          destination={destination}
          isAlone={all.length === 1}
          isInChat={ask.origin === "chat"}
          sighting={ask.sightings.find((sighting) => sighting.destination === destination.value)}
        />
      ))}
      {all.length > MOST_LISTED && <p>{all.length - MOST_LISTED} more are new.</p>}
    </Notice>
  );
}

type Props = { destination: Destination; isAlone: boolean; isInChat: boolean; sighting?: Sighting };

function NewDestination({ destination: { kind, value }, isAlone, isInChat, sighting }: Props): ReactElement {
  const [isShown, setIsShown] = useState(false);
  const named = isAlone && kind === "mail" ? "this address" : <VisibleText className="mono" text={value} />;
  return (
    <div className="new-destination">
      <p>
        {kind === "unclear" ? "Wicket cannot tell who " : isInChat ? "You never wrote " : "You have not remembered "}
        {named}
        {kind === "unclear" ? " is." : "."}
        {kind === "host" && value.includes("xn--") && " Its letters may only look like those of a host you know."}
        {sighting && (
          <>
            {" It first appeared in the result of "}
            <VisibleText className="mono" text={`${sighting.server} · ${sighting.tool}`} /> at{" "}
            {formatMinute(sighting.at)}.{" "}
            <Button variant="link" size="small" aria-expanded={isShown} onPress={() => setIsShown(!isShown)}>
              {isShown ? "Hide" : "Show"}
            </Button>
          </>
        )}
      </p>
      {sighting && isShown && (
        <blockquote className="prose mono">
          <VisibleText text={sighting.excerpt} />
        </blockquote>
      )}
    </div>
  );
}
