// Adds or edits a rule.

import { type ReactElement, useState } from "react";
import { type Condition, type Origin, type Rule, type RuleEffect, rpc } from "../../api";
import { Checkbox } from "../../components/Checkbox";
import { EditDialog } from "../../components/EditDialog";
import { Notice } from "../../components/Notice";
import { RadioGroup } from "../../components/RadioGroup";
import { type Option, Select } from "../../components/Select";
import { formatTimestamp } from "../../lib/format";
import { asObject, parseJson } from "../../lib/json/value";
import { useCore } from "../../state/core";
import { useReply } from "../../state/useReply";
import { ConditionsField } from "./ConditionsField";
import { isFilledIn, typedValue, valueText, withValues } from "./conditionFields";
import { EFFECTS, isPattern } from "./labels";
import { SubjectFields } from "./SubjectFields";
import { useRuleWarnings } from "./useRuleWarnings";

const HOUR_MS = 3_600_000;
/** Each id is a number of hours. */
const ENDINGS: Option<string>[] = [
  { id: "never", label: "Never" },
  { id: "1", label: "In an hour" },
  { id: "24", label: "In a day" },
  { id: "168", label: "In a week" },
  { id: "720", label: "In 30 days" },
];

/** These conditions test that a call is harmless, so an ask or deny rule has no use for them. */
const ONLY_FOR_ALLOW: Condition["kind"][] = ["routine", "known_destinations", "unprotected_files"];

/** The caller that a rule applies to. A single app is written `app:NAME`. */
type Caller = Origin | "all" | `app:${string}`;

type Props = {
  rule?: Rule;
  /** What the form of a new rule starts with. */
  start?: Pick<Rule, "effect" | "server" | "tool" | "origin" | "app" | "conditions">;
  onClose: () => void;
};

export function RuleDialog({ rule, start = rule, onClose }: Props): ReactElement {
  const [effect, setEffect] = useState<RuleEffect>(start?.effect ?? "ask");
  const [{ server, tool }, setSubject] = useState({ server: start?.server ?? "", tool: start?.tool ?? null });
  const [caller, setCaller] = useState<Caller>(start?.app ? `app:${start.app}` : (start?.origin ?? "all"));
  // The rule may name an app that only runs headless, and that is therefore not in the gateway's list.
  const apps = new Set([...useCore((core) => core.gateway.apps).map(({ name }) => name), start?.app ?? []].flat());
  const [ending, setEnding] = useState(rule?.expiresAt ? "kept" : "never");
  const saved = start?.conditions ?? [];
  const [allRows, setRows] = useState(() =>
    withValues(saved, valueText).filter(({ kind }) => kind !== "no_other_paths"),
  );
  const rows = allRows.filter(({ kind }) => effect === "allow" || !ONLY_FOR_ALLOW.includes(kind));

  // Until the user changes it, "no other paths" is on only for allow rules: it narrows those, but would weaken ask and
  // deny rules.
  const holds = (conditions: Condition[], kind: Condition["kind"]): boolean =>
    conditions.some((each) => each.kind === kind);
  const [ticked, setTicked] = useState(holds(saved, "no_other_paths") || (holds(saved, "inside") ? false : undefined));
  const offersTick = holds(saved, "no_other_paths") || (effect === "allow" && holds(rows, "inside"));
  const noOtherPaths = offersTick && (ticked ?? true);

  const detail = useReply("get_tool", tool !== null && !isPattern(server + tool) ? { server, tool } : null).reply;
  const keys = [...asObject(asObject(parseJson(detail?.inputSchema ?? "{}")).get("properties")).keys()];

  const conditions = withValues(rows, typedValue).concat(noOtherPaths ? { kind: "no_other_paths" } : []);
  const [origin, app = null] = caller.split(":") as [Origin | "all", string?];
  const draft = { effect, server: server.trim(), tool, origin: origin === "all" ? null : origin, app, conditions };
  const warnings = useRuleWarnings(draft);

  async function save(): Promise<unknown> {
    await warnings.check();
    const expiresAt =
      ending === "never" ? null : ending === "kept" ? (rule?.expiresAt ?? null) : Date.now() + Number(ending) * HOUR_MS;
    return rpc("save_rule", { rule: { ...draft, expiresAt }, replaces: rule?.id ?? null });
  }

  const sameSubject = server.trim() === rule?.server && tool === rule.tool;
  return (
    <EditDialog
      wide
      title={rule ? `Edit rule ${rule.id}` : "Add a rule"}
      incomplete={!server.trim() || !rows.every(isFilledIn)}
      verb={warnings.verb}
      onSave={save}
      onClose={onClose}
    >
      {rule?.paused && (
        <Notice tone="attention">
          Saving puts this rule in force for every server that it names, as each is set up now.
        </Notice>
      )}
      <div className="row rule-effects">
        <RadioGroup
          segmented
          aria-label="Effect"
          value={effect}
          onChange={setEffect}
          options={(["allow", "ask", "deny"] as const).map((id) => ({ id, label: EFFECTS[id].word }))}
        />
        <span className="dim">{EFFECTS[effect].meaning}</span>
      </div>
      <SubjectFields server={server} tool={tool} onChange={setSubject} />
      <div className="field-pair">
        <Select
          label="For"
          value={caller}
          onChange={setCaller}
          options={[
            { id: "all", label: "Every caller" },
            { id: "person", label: "My own runs" },
            { id: "chat", label: sameSubject && rule?.chat !== null ? "The chat that it was made in" : "Every chat" },
            { id: "view", label: sameSubject && rule?.view ? "The view that it was made for" : "Every view" },
            { id: "app", label: "Every connected app" },
            ...[...apps].map((name): Option<Caller> => ({ id: `app:${name}`, label: `The app “${name}”` })),
          ]}
        />
        <Select
          label="Ends"
          value={ending}
          onChange={setEnding}
          options={rule?.expiresAt ? [{ id: "kept", label: formatTimestamp(rule.expiresAt) }, ...ENDINGS] : ENDINGS}
        />
      </div>
      <ConditionsField value={rows} onChange={setRows} keys={keys} isAllow={effect === "allow"} />
      {offersTick && (
        <Checkbox isSelected={noOtherPaths} onChange={setTicked}>
          Only when the call has no other path
        </Checkbox>
      )}
    </EditDialog>
  );
}
