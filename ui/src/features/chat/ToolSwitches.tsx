// Lets the user choose which servers and tools a chat's model gets, and shows their cost in tokens.

import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactElement, useRef, useState } from "react";
import { Dialog, DialogTrigger, Popover } from "react-aria-components";
import { useShallow } from "zustand/react/shallow";
import type { ChatTools, ServerSwitch, Switches, ToolName, ToolSwitch } from "../../api";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { Checkbox } from "../../components/Checkbox";
import { Pending } from "../../components/Notice";
import { TextField } from "../../components/TextField";
import { VisibleText, visible } from "../../components/VisibleText";
import { RiskBadge } from "../../entities/tool/RiskBadge";
import { useRisk } from "../../entities/tool/useRisk";
import { pluralize } from "../../lib/format";
import { useOpenChat } from "../../state/chat/pane";
import { useChatProject } from "../../state/chat/project";
import { useCore } from "../../state/core";
import { useReply } from "../../state/useReply";
import { formatTokens } from "./tokenCount";

type Props = { switches: Switches; onChange: (switches: Switches) => void };
type Row = { server: ServerSwitch; tool?: ToolSwitch };

const ROW_HEIGHT = 30;

export function ToolSwitches(props: Props): ReactElement {
  const revision = useCore(useShallow(({ servers, rules, projects }) => [servers, rules, projects]));
  const project = useChatProject(useOpenChat() ?? null);
  const { latest: tools, error, retry } = useReply("chat_tools", { switches: props.switches, project }, revision);
  return (
    <DialogTrigger>
      <Button variant="quiet" size="small" className="chip tools-chip">
        <span className="truncate">
          {tools ? pluralize(tools.count, "tool") : "Tools"}
          {tools && tools.count > 0 && ` · ${formatTokens(tools.tokens)} tokens`}
        </span>
        <ChevronDown size={12} aria-hidden />
      </Button>
      <Popover className="popover search-list" placement="top start" offset={6}>
        <Dialog aria-label="Tools in this chat">
          {tools ? <SwitchList {...props} tools={tools} /> : <Pending what="the tools" error={error} retry={retry} />}
        </Dialog>
      </Popover>
    </DialogTrigger>
  );
}

function SwitchList({ switches, onChange, tools }: Props & { tools: ChatTools }): ReactElement {
  const [filter, setFilter] = useState("");
  const [unfolded, setUnfolded] = useState<string[]>([]);
  const phrase = filter.trim().toLowerCase();
  const rows = tools.servers.flatMap((server): Row[] => {
    const found = server.tools.filter(({ name }) => `${server.name} ${name}`.toLowerCase().includes(phrase));
    if (phrase && found.length === 0) return [];
    return [{ server }, ...(phrase || unfolded.includes(server.name) ? found.map((tool) => ({ server, tool })) : [])];
  });
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
    paddingEnd: 6,
  });
  const { serversOff, toolsOff } = switches;
  const toggled = (names: string[], name: string): string[] =>
    names.includes(name) ? names.filter((other) => other !== name) : [...names, name];

  function serverRow({ name, tools, tokens }: ServerSwitch): ReactElement {
    const reachable = tools.filter(({ on, denied }) => on && !denied).length;
    const count = `${reachable < tools.length ? `${reachable} of ` : ""}${pluralize(tools.length, "tool")}`;
    return (
      <>
        <Checkbox
          isSelected={!serversOff.includes(name)}
          onChange={() => onChange({ toolsOff, serversOff: toggled(serversOff, name) })}
        >
          <strong>
            <VisibleText text={name} />
          </strong>
        </Checkbox>
        <Button
          variant="quiet"
          size="small"
          className="push"
          aria-label={`${count} of ${visible(name)}`}
          aria-expanded={phrase !== "" || unfolded.includes(name)}
          onPress={() => setUnfolded(toggled(unfolded, name))}
        >
          {count}
          <ChevronRight size={13} className="fold-mark" aria-hidden />
        </Button>
        <span className="switch-cost">{formatTokens(tokens)}</span>
      </>
    );
  }

  function toolRow(server: string, { name, risk, denied, tokens }: ToolSwitch): ReactElement {
    const isThis = (other: ToolName): boolean => other.server === server && other.tool === name;
    const others = toolsOff.filter((other) => !isThis(other));
    return (
      <>
        <Checkbox
          isSelected={!denied && !toolsOff.some(isThis)}
          isDisabled={denied || serversOff.includes(server)}
          onChange={(on) => onChange({ serversOff, toolsOff: on ? others : [...others, { server, tool: name }] })}
        >
          <VisibleText className="mono" text={name} />
        </Checkbox>
        <span className="row push row-end">
          {denied ? <Badge>Blocked</Badge> : <ToolRisk server={server} tool={name} claimed={risk} />}
        </span>
        <span className="switch-cost">{formatTokens(tokens)}</span>
      </>
    );
  }

  return (
    <>
      <div className="search-list-field">
        <TextField
          autoFocus
          aria-label="Filter the chat's tools"
          placeholder="Filter by name"
          value={filter}
          onChange={setFilter}
        />
      </div>
      <div ref={scroller} className="listbox">
        <div className="virtual-space" style={{ height: virtual.getTotalSize() }}>
          {virtual.getVirtualItems().map(({ index, start }) => {
            const { server, tool } = rows[index] as Row;
            return (
              <div
                key={JSON.stringify([server.name, tool?.name])}
                className={`row virtual-row switch-row ${tool ? "switch-tool" : ""}`}
                style={{ top: start, height: ROW_HEIGHT }}
              >
                {tool ? toolRow(server.name, tool) : serverRow(server)}
              </div>
            );
          })}
        </div>
      </div>
      {rows.length === 0 && (
        <p className="dim search-list-none">
          {phrase ? "No tool has that name." : "Add a server, and the model can use its tools."}
        </p>
      )}
      <p className="dim search-list-footer switch-total">
        {tools.searching
          ? `With ${pluralize(tools.count, "tool")} on, the model searches for the ones it needs. That adds only about ${formatTokens(tools.tokens)} tokens to each request.`
          : `Ticked tools add about ${formatTokens(tools.tokens)} tokens to each request.`}
      </p>
    </>
  );
}

function ToolRisk({
  server,
  tool,
  claimed,
}: {
  server: string;
  tool: string;
  claimed: ToolSwitch["risk"];
}): ReactElement {
  return <RiskBadge {...useRisk(server, tool, claimed)} />;
}
