// A tool's own rule, as a menu.

import { Check, ChevronDown, ShieldCheck } from "lucide-react";
import type { ReactElement } from "react";
import { Menu, MenuItem, MenuTrigger, Popover, Text } from "react-aria-components";
import type { Effect, Risk } from "../../api";
import { Button } from "../../components/Button";
import { useCore } from "../../state/core";
import { send } from "../../state/toasts";
import { Conditions } from "./RuleWords";
import { EFFECTS, reachOf } from "./words";
import "./rules.css";

const STRONGEST_FIRST: Effect[] = ["deny", "ask", "allow"];

export function RuleMenu({ server, tool, risk }: { server: string; tool: string; risk: Risk }): ReactElement {
  const rules = useCore((core) => core.rules).filter((rule) => rule.server === server);
  const own = rules.filter((rule) => rule.tool === tool);
  const [current] = STRONGEST_FIRST.flatMap((effect) => own.filter((rule) => rule.effect === effect));

  const byDefault = rules.some((rule) => rule.tool === null)
    ? "Follows the rules for this whole server."
    : risk === "read_only" || risk === "writes"
      ? "Runs when you press Run. Asks for any other caller."
      : "Asks each time, since it may destroy something.";
  const choices: { id: Effect | "default"; label: string; meaning: string }[] = [
    { id: "default", label: "Default", meaning: byDefault },
    { id: "allow", label: EFFECTS.allow.word, meaning: "Runs without asking, for every caller." },
    { id: "ask", label: EFFECTS.ask.word, meaning: EFFECTS.ask.meaning },
    { id: "deny", label: EFFECTS.deny.word, meaning: EFFECTS.deny.meaning },
  ];

  function choose(choice: Effect | "default"): void {
    if (choice === "default") {
      for (const { id } of own) send("remove_rule", { id });
    } else if (choice !== current?.effect) {
      const rule = { effect: choice, server, tool, origin: null, conditions: [], expiresAt: null };
      send("save_rule", { rule, replaces: null });
    }
  }

  return (
    <MenuTrigger>
      <Button icon={ShieldCheck}>
        Rule: {current?.effect ?? "default"}
        {current?.paused ? " (paused)" : current?.conditions.length ? " (in some cases)" : ""}
        <ChevronDown size={14} aria-hidden />
      </Button>
      <Popover className="popover rule-menu" placement="bottom end" offset={4}>
        <Menu selectionMode="single" selectedKeys={[current?.effect ?? "default"]}>
          {choices.map(({ id, label, meaning }) => (
            <MenuItem key={id} id={id} textValue={label} className="popover-item" onAction={() => choose(id)}>
              <Check size={14} className="popover-check" aria-hidden />
              <div className="fill">
                <Text slot="label">{label}</Text>
                <Text slot="description" className="field-description">
                  {current?.effect === id && current.conditions.length > 0 && (
                    <>
                      When <Conditions conditions={current.conditions} />.{" "}
                    </>
                  )}
                  {current?.effect === id ? reachOf(current) : meaning}
                </Text>
              </div>
            </MenuItem>
          ))}
        </Menu>
      </Popover>
    </MenuTrigger>
  );
}
