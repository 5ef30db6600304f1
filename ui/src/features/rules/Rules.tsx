// Shows the rules as a few sentences for each project, and opens the rules behind a sentence.

import { Plus } from "lucide-react";
import { type ReactElement, type ReactNode, useEffect, useId, useState } from "react";
import type { Described, ProjectRules, Rule, RuleSentence } from "../../api";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { ErrorNotice } from "../../components/Notice";
import { PhraseText } from "../../components/PhraseText";
import { Section } from "../../components/Section";
import { VisibleText, visible } from "../../components/VisibleText";
import { EFFECTS } from "../../entities/rule/labels";
import { RuleDialog } from "../../entities/rule/RuleDialog";
import { RuleSummary } from "../../entities/rule/RuleSummary";
import { formatTimestamp } from "../../lib/format";
import { useCore } from "../../state/core";
import { send } from "../../state/toasts";
import { useReply } from "../../state/useReply";

const TICK_MS = 10_000;

type Listed = { rules: Described<Rule>[]; onEdit: (rule: Rule) => void };

/** With `project`, it shows only the rules for the project in that folder. */
export function Rules({ project }: { project?: string }): ReactElement {
  // The core sends no event when a rule expires, so a timer hides expired rules.
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  const all = useCore((core) => core.rules);
  const isWanted = ({ conditions }: Rule): boolean =>
    project === undefined || conditions.some((each) => each.kind === "project" && each.folder === project);
  const rules = all.filter((rule) => isWanted(rule) && (rule.expiresAt === null || rule.expiresAt > now));
  const hasRoutine = rules.some(({ conditions }) => conditions.some(({ kind }) => kind === "routine"));
  const { reply: groups = [], error, retry } = useReply("rule_overview", {}, all);
  const [editing, setEditing] = useState<{ rule?: Rule }>();
  return (
    <Section
      title="What may run"
      about={
        project === undefined
          ? "Where several rules cover a call, Deny comes before Ask, and Ask before Allow."
          : "Routine work is reading, file changes that can be undone, and writing to places you know."
      }
      action={
        project === undefined ? (
          <Button icon={Plus} onPress={() => setEditing({})}>
            Add rule
          </Button>
        ) : (
          !hasRoutine && (
            <Button singleClick onPress={() => send("accept_for_routine_work", { folder: project })}>
              Allow routine work
            </Button>
          )
        )
      }
    >
      <ErrorNotice error={error} onRetry={retry} />
      {rules.length === 0 && project !== undefined && (
        <p className="card-none">This project has no rules of its own, so only those that hold everywhere apply.</p>
      )}
      {rules.length === 0 && project === undefined && (
        <div className="card-none">
          <h3>No rules yet</h3>
          <p>
            Your own runs of harmless tools go ahead, and everything else asks. Allow routine work in a project when you
            are asked, or make a rule here.
          </p>
        </div>
      )}
      {groups.map((group) => (
        <Group
          key={group.project}
          group={group}
          hasHeading={project === undefined}
          rules={rules}
          onEdit={(rule) => setEditing({ rule })}
        />
      ))}
      {editing && <RuleDialog rule={editing.rule} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}

type GroupProps = Listed & { group: ProjectRules; hasHeading: boolean };

function Group({ group: { project, sentences }, hasHeading, rules, onEdit }: GroupProps): ReactNode {
  const name = useCore((core) => core.projects.find(({ path }) => path === project)?.name);
  const byId = new Map(rules.map((rule) => [rule.id, rule]));
  const rows = sentences
    .map((sentence) => ({ sentence, own: sentence.rules.flatMap((id) => byId.get(id) ?? []) }))
    .filter(({ own }) => own.length > 0);
  if (rows.length === 0) return null;
  return (
    <div className="rule-group">
      {hasHeading && (
        <div className="row">
          <h3>{project === null ? "Everywhere" : <VisibleText text={`In ${name ?? "a removed project"}`} />}</h3>
          {project !== null && <VisibleText className="mono dim" text={project} />}
        </div>
      )}
      <ul className="card" aria-label={project === null ? "Rules" : `Rules in ${visible(name ?? project)}`}>
        {rows.map(({ sentence, own }) => (
          <Sentence key={sentence.rules[0]} sentence={sentence} rules={own} onEdit={onEdit} />
        ))}
      </ul>
    </div>
  );
}

function Sentence({ sentence, rules, onEdit }: Listed & { sentence: RuleSentence }): ReactElement {
  const id = useId();
  const [isOpen, setIsOpen] = useState(false);
  const only = rules.length === 1 ? rules[0] : undefined;
  const { tone, word } = EFFECTS[sentence.effect];
  return (
    <>
      <li className="card-row">
        <span className="row rule-effect">
          <Badge tone={tone}>{word}</Badge>
        </span>
        <div id={id}>
          <p>
            <PhraseText phrase={sentence.words} />
          </p>
          <p className="field-description">
            {sentence.fault && <PhraseText phrase={sentence.fault} />} {lastUse(rules)}
          </p>
        </div>
        {sentence.fault &&
          (rules[0]?.broken ? <Badge tone="danger">Broken</Badge> : <Badge tone="attention">Paused</Badge>)}
        {only ? (
          <Actions rule={only} describedBy={id} onEdit={onEdit} />
        ) : (
          <Button variant="quiet" aria-expanded={isOpen} aria-describedby={id} onPress={() => setIsOpen(!isOpen)}>
            {isOpen ? "Hide" : "Show"} {rules.length} rules
          </Button>
        )}
      </li>
      {!only &&
        isOpen &&
        rules.map((rule) => (
          <li key={rule.id} className="card-row rule-part">
            <RuleSummary rule={rule} note={lastUse([rule])} />
            <Actions rule={rule} describedBy={`rule-${rule.id}`} onEdit={onEdit} />
          </li>
        ))}
    </>
  );
}

function lastUse(rules: Rule[]): string {
  const latest = Math.max(...rules.map(({ lastUsedAt }) => lastUsedAt ?? 0));
  const named = rules.length === 1 ? `Rule ${rules[0]?.id}` : `${rules.length} rules`;
  return `${named}, ${latest === 0 ? "never used" : `last used ${formatTimestamp(latest)}`}.`;
}

type ActionsProps = { rule: Rule; describedBy: string; onEdit: (rule: Rule) => void };

function Actions({ rule, describedBy, onEdit }: ActionsProps): ReactElement {
  return (
    <span className="row row-end">
      {!rule.broken && (
        <Button variant="quiet" aria-describedby={describedBy} onPress={() => onEdit(rule)}>
          Edit
        </Button>
      )}
      <Button singleClick aria-describedby={describedBy} onPress={() => send("remove_rule", { id: rule.id })}>
        Revoke
      </Button>
    </span>
  );
}
