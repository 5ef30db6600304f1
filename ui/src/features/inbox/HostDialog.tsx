// Asks whether a confined server may reach a host.

import type { ReactElement } from "react";
import { rpc } from "../../api";
import { SafeButton } from "../../components/Button";
import { GuardedButton } from "../../components/GuardedButton";
import { Notice } from "../../components/Notice";
import { PhraseText } from "../../components/PhraseText";
import { useAction } from "../../state/useAction";
import { QuestionFrame } from "./QuestionFrame";
import type { QuestionProps } from "./questionProps";

export function HostDialog(asking: QuestionProps<"host">): ReactElement {
  const { server, ask, answer } = asking;
  const { busy, error, run } = useAction();
  // The core closes the question once the host is on the server's list.
  const allow = (): Promise<unknown> => rpc("allow_host", { name: server, host: `${ask.host}:${ask.port}` });
  return (
    <QuestionFrame
      asking={{ ...asking, error: error ?? asking.error }}
      subtitle={<PhraseText phrase={ask.detail} />}
      dismissal="decline"
      footer={
        <>
          <SafeButton onPress={() => answer({ kind: "decline" })}>Block</SafeButton>
          <GuardedButton variant="plain" onPress={() => answer({ kind: "proceed" })}>
            Until it stops
          </GuardedButton>
          <GuardedButton isPending={busy} onPress={() => run(allow)}>
            Always
          </GuardedButton>
        </>
      }
    >
      {ask.cautions.map((caution) => (
        <Notice key={caution} tone="attention">
          {caution}
        </Notice>
      ))}
    </QuestionFrame>
  );
}
