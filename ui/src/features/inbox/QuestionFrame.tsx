// Provides the frame and the text elements that all question dialogs share.

import type { ReactElement, ReactNode } from "react";
import type { QuestionKind } from "../../api";
import { Dialog } from "../../components/Dialog";
import { ErrorNotice } from "../../components/Notice";
import { QuotedName } from "../../components/QuotedName";
import { VisibleText } from "../../components/VisibleText";
import { Headline } from "./Headline";
import { KindBadge } from "./KindBadge";
import type { QuestionProps } from "./questionProps";

type Props = {
  asking: Omit<QuestionProps<QuestionKind["kind"]>, "ask"> & { ask: QuestionKind };
  subtitle: ReactNode;
  footer: ReactNode;
  wide?: boolean;
  /** The answer that Escape gives. */
  dismissal: "decline" | "cancel";
  children: ReactNode;
};

export function QuestionFrame({ asking, dismissal, children, ...parts }: Props): ReactElement {
  const { server, ask, corner, answer, error } = asking;
  return (
    <Dialog
      {...parts}
      top={
        <>
          <KindBadge ask={ask} />
          {corner}
        </>
      }
      title={<Headline server={server} ask={ask} />}
      onEscape={() => answer({ kind: dismissal })}
    >
      {children}
      <ErrorNotice error={error} />
    </Dialog>
  );
}

/** Names the tool that was running. It renders nothing if the question cannot be tied to one call. */
export function WhileRunning({ tool }: { tool: string | null }): ReactNode {
  return (
    tool !== null && (
      <>
        While running <QuotedName name={tool} />.{" "}
      </>
    )
  );
}

/** Quotes a server's message with the server's name, so that it cannot be mistaken for Wicket's words. */
export function ServerMessage({ server, message }: { server: string; message: string }): ReactElement {
  return (
    <figure className="server-message">
      <figcaption className="dim">
        <VisibleText text={server} /> says
      </figcaption>
      <blockquote className="prose">
        <VisibleText text={message} />
      </blockquote>
    </figure>
  );
}
