// Asks whether a call may be sent, and which later calls the answer also covers.

import { type ReactElement, useState } from "react";
import type { Answer, Condition, Scope } from "../../api";
import { Button, SafeButton } from "../../components/Button";
import { GuardedButton } from "../../components/GuardedButton";
import { TextField } from "../../components/TextField";
import { RuleDialog } from "../../entities/rule/RuleDialog";
import { isHarmless } from "../../entities/tool/risk";
import { parseJson, sameJson } from "../../lib/json/value";
import { useUnsaved } from "../../state/unsaved";
import { ApprovalBody, ApprovalSubtitle } from "./ApprovalBody";
import { ApprovalChoices } from "./ApprovalChoices";
import { QuestionFrame } from "./QuestionFrame";
import type { QuestionProps } from "./questionProps";

export function ApprovalDialog(asking: QuestionProps<"approval">): ReactElement {
  const { id, server, ask, answer } = asking;
  const [scope, setScope] = useState<Scope>("once");
  const [json = ask.arguments, setJson] = useUnsaved<string>(`answer:${id}`);
  const edited = json !== ask.arguments && !sameJson(parseJson(json), parseJson(ask.arguments));
  // The preview and the promise are of the arguments that were asked about, and say nothing of edited ones.
  const shown = edited ? { ...ask, preview: null, undoability: undefined } : ask;
  const [why, setWhy] = useState<string>();
  const denial: Answer = why?.trim() ? { kind: "deny", reason: why } : { kind: "decline" };
  const deny = (): void => answer(denial);
  const allow = (): void => answer(edited ? { kind: "allow_edited", arguments: json } : { kind: "allow", scope });
  const [isMakingRule, setIsMakingRule] = useState(false);
  if (isMakingRule) {
    const app = ask.origin === "app" ? ask.asker : null;
    const conditions: Condition[] = ask.destinations.length > 0 ? [{ kind: "known_destinations" }] : [];
    const start = { effect: "allow", server, tool: ask.tool, origin: ask.origin, app, conditions } as const;
    return <RuleDialog start={start} onClose={() => setIsMakingRule(false)} />;
  }
  return (
    <QuestionFrame
      asking={{ ...asking, ask: shown, answer: deny }}
      subtitle={<ApprovalSubtitle {...asking} />}
      wide={ask.preview?.body?.kind === "change"}
      dismissal="decline"
      footer={
        <>
          {ask.origin === "chat" && why === undefined && (
            <Button variant="quiet" onPress={() => setWhy("")}>
              Tell the model why…
            </Button>
          )}
          {why !== undefined && (
            <TextField
              autoFocus
              aria-label="Why you deny it"
              placeholder="Why not, or what to do instead"
              className="fill"
              value={why}
              onChange={setWhy}
              onKeyDown={(event) => {
                if (event.key === "Enter" && !event.nativeEvent.isComposing) deny();
                else event.continuePropagation();
              }}
            />
          )}
          <SafeButton onPress={deny}>Deny</SafeButton>
          <GuardedButton
            subject={ask.preview}
            variant={isHarmless(ask.risk) || shown.undoability?.kind === "yes" ? "primary" : "danger"}
            onPress={allow}
          >
            Allow
          </GuardedButton>
        </>
      }
    >
      <ApprovalBody {...asking} ask={shown} json={json} onChange={setJson} />
      {edited ? (
        <div className="row">
          <p className="dim fill">Allow sends your version, only this time.</p>
          <Button variant="link" size="small" onPress={() => setJson(undefined)}>
            Undo my edits
          </Button>
        </div>
      ) : (
        <ApprovalChoices ask={ask} scope={scope} onChange={setScope} onAnotherRule={() => setIsMakingRule(true)} />
      )}
    </QuestionFrame>
  );
}
