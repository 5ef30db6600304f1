// Summarises a question in one line.

import type { ReactElement } from "react";
import type { QuestionKind, ViewRequest } from "../../api";
import { PhraseText } from "../../components/PhraseText";
import { QuotedName } from "../../components/QuotedName";
import { VisibleText } from "../../components/VisibleText";
import { isAboutDestinations, newDestinations } from "./NewDestinations";

const VIEW_REQUESTS: Record<ViewRequest["kind"], string> = {
  link: "open a link",
  save: "save a file",
  message: "post to the chat",
};

export function Headline({ server, ask }: { server: string; ask: QuestionKind }): ReactElement {
  const name = <VisibleText text={server} />;
  switch (ask.kind) {
    case "approval": {
      const [first, ...others] = newDestinations(ask);
      if (first && isAboutDestinations(ask)) {
        return (
          <>
            {ask.risk === "read_only" ? "Read from" : first.kind === "host" ? "Go to" : "Send to"}{" "}
            <QuotedName name={first.value} />
            {others.length > 0 && ` and ${others.length} more`}?
          </>
        );
      }
      const [verb, ...rest] = ask.preview?.action ?? [];
      return verb?.kind === "text" ? (
        <>
          {verb.value.replace(/^./, (first) => first.toUpperCase())}
          <PhraseText phrase={rest} />?
        </>
      ) : (
        <>
          Run <QuotedName name={ask.tool} /> on {name}?
        </>
      );
    }
    case "consent":
      return <>Start {name}?</>;
    case "host":
      return (
        <>
          Let {name} reach <VisibleText text={ask.host} />?
        </>
      );
    case "form":
      return <>{name} asks you</>;
    case "link":
      return <>{name} wants you to open a link</>;
    case "link_opened":
      return <>{name} is waiting for you in the browser</>;
    case "sampling":
      return <>{name} wants to use your model</>;
    case "sign_in":
      return ask.scopes.length > 0 ? <>{name} needs more access</> : <>Sign in to {name} again?</>;
    case "signing_in":
      return <>Signing in to {name}</>;
    case "new_app":
      return (
        <>
          Let <QuotedName name={ask.app} /> use your servers?
        </>
      );
    case "new_project":
      return (
        <>
          Work in <QuotedName name={ask.shortPath} />?
        </>
      );
    case "missed":
      return (
        <>
          Missed call: <QuotedName name={ask.tool} /> on {name}
        </>
      );
    case "view":
      return (
        <>
          The view of {name} wants to {VIEW_REQUESTS[ask.wish.kind]}
        </>
      );
    case "command":
      return <>Run this command?</>;
  }
}
