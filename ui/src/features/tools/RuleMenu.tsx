// Shows the gate's verdict for a tool, with a menu that sets the tool's own rule.

import { Check, ChevronDown, ShieldCheck } from "lucide-react";
import { type ReactElement, type ReactNode, useEffect, useMemo, useState } from "react";
import { Menu, MenuItem, MenuTrigger, Popover, Text } from "react-aria-components";
import type { Rule, RuleEffect, ToolVerdict, VerdictReach } from "../../api";
import { Button } from "../../components/Button";
import { ErrorNotice } from "../../components/Notice";
import { PhraseText } from "../../components/PhraseText";
import { EFFECTS } from "../../entities/rule/labels";
import { RuleDialog } from "../../entities/rule/RuleDialog";
import { useCore } from "../../state/core";
import { send } from "../../state/toasts";
import { useReply } from "../../state/useReply";

const TICK_MS = 10_000;
const REACHES: Record<VerdictReach, string> = {
  always: "",
  sometimes: " (in some cases)",
  paused: " (not in force here)",
  tool_changed: " (tool changed)",
};

type Choice = RuleEffect | "default";

export function RuleMenu({ server, tool }: { server: string; tool: string }): ReactElement {
  const rules = useCore((core) => core.rules);
  const safeguards = useCore((core) => core.safeguards);
  const serverState = useCore((core) => core.servers.find(({ name }) => name === server));
  const revision = useMemo(() => [rules, safeguards, serverState], [rules, safeguards, serverState]);
  const { reply: verdict, error, retry } = useReply("tool_verdict", { server, tool }, revision);
  // The core sends no event when a rule expires, so the verdict is polled.
  const mayExpire = rules.some(({ expiresAt }) => expiresAt !== null);
  useEffect(() => {
    const timer = mayExpire ? setInterval(retry, TICK_MS) : undefined;
    return () => clearInterval(timer);
  }, [mayExpire, retry]);

  const [isOpen, setOpen] = useState(false);
  const [renewed, setRenewed] = useState<Rule>();
  function renew(rule: Rule): void {
    setOpen(false);
    setRenewed(rule);
  }

  return (
    <>
      <MenuTrigger isOpen={isOpen} onOpenChange={setOpen}>
        <Button icon={ShieldCheck} isDisabled={!verdict && !error}>
          {verdict ? `Rule: ${verdict.effect ?? "default"}${REACHES[verdict.reach]}` : "Rule"}
          <ChevronDown size={14} aria-hidden />
        </Button>
        <Popover className="popover rule-menu" placement="bottom end" offset={4}>
          <ErrorNotice error={error} onRetry={retry} />
          {verdict && <Explanation verdict={verdict} onRenew={renew} />}
          {verdict && <Choices server={server} tool={tool} verdict={verdict} />}
        </Popover>
      </MenuTrigger>
      {renewed && <RuleDialog rule={renewed} onClose={() => setRenewed(undefined)} />}
    </>
  );
}

function Explanation({ verdict, onRenew }: { verdict: ToolVerdict; onRenew: (rule: Rule) => void }): ReactNode {
  const { note, reach } = verdict;
  const rule = useCore(({ rules }) => rules.find(({ id }) => id === verdict.rule?.id));
  if (!rule && !note) return null;
  return (
    <div className="rule-menu-verdict prose">
      {rule && (
        <>
          <p className="rule-menu-heading">
            Rule {rule.id}{" "}
            {reach === "paused" ? "is not in force here" : reach === "sometimes" ? "decides some calls" : "decides"}
          </p>
          <p>
            <PhraseText phrase={rule.words.covers} />
          </p>
        </>
      )}
      <p className="field-description">{note ?? (rule && <PhraseText phrase={rule.words.reach} />)}</p>
      {rule && verdict.rule?.paused && (
        <Button size="small" className="rule-menu-renew" onPress={() => onRenew({ ...rule, paused: true })}>
          Save rule {rule.id} again…
        </Button>
      )}
    </div>
  );
}

function Choices({ server, tool, verdict }: { server: string; tool: string; verdict: ToolVerdict }): ReactElement {
  const { effect, ownRule, overruled, clearedByDefault, byDefault } = verdict;
  const meaning = (id: RuleEffect, words: string): string =>
    overruled.includes(id) ? "A stricter rule comes first. Change it on the Rules page." : words;
  const choices: { id: Choice; label: string; meaning: string }[] = [
    { id: "default", label: "Default", meaning: byDefault },
    { id: "allow", label: EFFECTS.allow.word, meaning: meaning("allow", "Runs without asking, for every caller.") },
    { id: "ask", label: EFFECTS.ask.word, meaning: meaning("ask", EFFECTS.ask.meaning) },
    { id: "deny", label: EFFECTS.deny.word, meaning: EFFECTS.deny.meaning },
  ];
  const disabled: Choice[] = effect && clearedByDefault.length === 0 ? [...overruled, "default"] : overruled;

  function choose(choice: Choice): void {
    if (choice === "default") {
      for (const id of clearedByDefault) send("remove_rule", { id });
    } else {
      const rule = { effect: choice, server, tool, origin: null, conditions: [], expiresAt: null };
      send("save_rule", { rule, replaces: ownRule });
    }
  }

  return (
    <Menu selectionMode="single" selectedKeys={[effect ?? "default"]} disabledKeys={disabled}>
      {choices.map(({ id, label, meaning }) => (
        <MenuItem key={id} id={id} textValue={label} className="popover-item" onAction={() => choose(id)}>
          <Check size={14} className="popover-check" aria-hidden />
          <div className="fill">
            <Text slot="label">{label}</Text>
            <Text slot="description" className="field-description">
              {meaning}
            </Text>
          </div>
        </MenuItem>
      ))}
    </Menu>
  );
}
