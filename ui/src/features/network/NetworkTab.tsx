// Shows a server's Network tab: the hosts that it reached or was refused, each of which can be allowed or taken away.

import { Globe, Plus } from "lucide-react";
import { type FormEvent, type ReactElement, useState } from "react";
import { type HostList, rpc, type ServerView } from "../../api";
import { Button } from "../../components/Button";
import { Confirm } from "../../components/Confirm";
import { Empty, ErrorNotice, Pending } from "../../components/Notice";
import { Column } from "../../components/Page";
import { Section } from "../../components/Section";
import { TextField } from "../../components/TextField";
import { VisibleText } from "../../components/VisibleText";
import { useCore } from "../../state/core";
import { openServer } from "../../state/navigation";
import { showNotice } from "../../state/toasts";
import { useAction } from "../../state/useAction";
import { useReply } from "../../state/useReply";
import { HostItem } from "./HostItem";

export function NetworkTab({ server: { name, review } }: { server: ServerView }): ReactElement {
  const confinement = review?.confinement?.kind === "confined" ? review.confinement : undefined;
  const changedAt = useCore((core) => core.activityChangedAt);
  const list = useReply("server_hosts", confinement?.hosts ? { name } : null, changedAt);
  if (!confinement?.hosts) {
    const isOffline = confinement?.network === false;
    return (
      <Empty
        icon={Globe}
        title={isOffline ? "Its network is off" : "Its network is not limited"}
        actions={<Button onPress={() => openServer(name, "setup")}>Open Setup</Button>}
      >
        {isOffline
          ? "It reaches no host, and Wicket never asks."
          : "It can reach any host, and Wicket does not see which."}{" "}
        In Setup you can have Wicket ask about each host.
      </Empty>
    );
  }
  return (
    <div className="split narrow">
      <Column>{list.reply ? <Hosts server={name} list={list.reply} /> : <Pending what="the hosts" {...list} />}</Column>
    </div>
  );
}

function Hosts({ server, list: { hosts, caution } }: { server: string; list: HostList }): ReactElement {
  const [typed, setTyped] = useState("");
  const [confirming, setConfirming] = useState<string>();
  const { error, run } = useAction();

  async function save(host: string): Promise<void> {
    await rpc("allow_host", { name: server, host });
    setTyped((typed) => (typed.trim() === host ? "" : typed));
  }

  function allow(host: string): void {
    if (caution === null) run(() => save(host));
    else setConfirming(host);
  }

  async function remove(host: string): Promise<void> {
    const removed = await rpc("remove_host", { name: server, host });
    showNotice(`Took ${removed.join(" and ") || host} away, and closed its connections.`);
  }

  function submit(event: FormEvent): void {
    event.preventDefault();
    if (typed.trim()) allow(typed.trim());
  }

  return (
    <Section title="Hosts" about="It reaches only the hosts that you allow. Wicket asks when it wants another.">
      {hosts.length === 0 ? (
        <p className="card-none">It has not tried to reach a host yet. You can allow one beforehand.</p>
      ) : (
        <ul className="card" aria-label="Hosts">
          {hosts.map((row) => (
            <HostItem
              key={row.host}
              row={row}
              onAllow={() => allow(row.host)}
              onRemove={() => run(() => remove(row.host))}
            />
          ))}
        </ul>
      )}
      <form className="row" onSubmit={submit}>
        <TextField
          mono
          className="fill"
          aria-label="Host to allow"
          placeholder="api.example.com, *.example.org:5432 or localhost:8080"
          value={typed}
          onChange={setTyped}
        />
        <Button type="submit" icon={Plus} isDisabled={!typed.trim()}>
          Allow host
        </Button>
      </form>
      <ErrorNotice error={error} />
      {confirming !== undefined && (
        <Confirm
          title={
            <>
              Let <VisibleText text={server} /> reach <VisibleText text={confirming} />?
            </>
          }
          verb="Allow"
          keep="Not now"
          onConfirm={() => save(confirming)}
          onClose={() => setConfirming(undefined)}
        >
          {caution}
        </Confirm>
      )}
    </Section>
  );
}
