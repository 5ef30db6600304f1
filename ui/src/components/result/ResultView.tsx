// Shows a tool's result as a card with its outcome, a tab for each format, and Find, Copy and Save.

import { type ReactElement, type ReactNode, useMemo, useRef, useState } from "react";
import { Tab, TabList, TabPanel, Tabs } from "react-aria-components";
import { type OpenedResult, type ResultTab, rpc, type TabOverview } from "../../api";
import { formatBytes, formatDuration } from "../../lib/format";
import { send } from "../../state/toasts";
import { useReply } from "../../state/useReply";
import { Button } from "../Button";
import { CopyButton } from "../CopyButton";
import { JsonTree } from "../json-view/JsonTree";
import { useOpened } from "../json-view/useOpened";
import { type Search, type Sheet, useListing } from "../json-view/useRows";
import { Pending } from "../Notice";
import { fileNameOf, type Handlers } from "./BlockHead";
import { ContentRows } from "./ContentRows";
import { FindBar, useFinding } from "./FindBar";
import { ReadingView } from "./ReadingView";

const READINGS = { records: "Table", patch: "Difference", markdown: "Markdown" } as const;
const FILES = { Structured: "structured.json", Text: "result.txt", Tree: "text.json", Raw: "result.json" };

type TabName = ResultTab | (typeof READINGS)[keyof typeof READINGS];

type Look = Handlers & {
  /** Content that replaces the outcome in the header. */
  headline?: ReactNode;
  /** The first of these tabs that the result has is selected initially. */
  prefers?: TabName[];
};

/** Shows a resource or a prompt. `result` is that in the shape of a tool's result, and `raw` is the server's own JSON. */
export function ResultView({ result, raw, ...look }: Look & { result: string; raw?: string }): ReactNode {
  const source = useMemo(() => ({ kind: "result", result, raw: raw ?? null }) as const, [result, raw]);
  const { opened, error, retry } = useOpened(source);
  return opened ? <ResultCard opened={opened} {...look} /> : <Pending what="the result" error={error} retry={retry} />;
}

type Props = Look & { opened: OpenedResult; call?: { id: number; durationMs: number | null } };

export function ResultCard({ opened: { id, overview }, call, headline, prefers, ...handlers }: Props): ReactElement {
  const { isError, tabs, leading, plain, resource, mayHoldRecords } = overview;
  const [chosen, setChosen] = useState<TabName>();
  const [wantsTable, setWantsTable] = useState(false);
  const table = useReply("read_result", call && mayHoldRecords && wantsTable ? { id: call.id } : null);
  const reading = (overview.reading ?? table.reply)?.reading;
  const readName = mayHoldRecords ? "Table" : reading && READINGS[reading.kind];
  const own = tabs.map(({ name }) => name);
  // Beside a table, one tree is enough, and a narrow card has no room for more tabs.
  const isSpare = (name: TabName): boolean => name === "Tree" && readName !== undefined && own.includes("Structured");
  const names = [...(readName ? [readName] : []), ...own].filter((name) => !isSpare(name));
  const wanted = [chosen, ...(prefers ?? []), overview.reading?.isWhole ? readName : undefined];
  const name = wanted.find((name) => name && names.includes(name)) ?? leading;
  const isRead = name === readName;
  // Copy and Save give the text that a reading was made from.
  const tab = tabs.find((tab) => tab.name === (isRead ? plain : name)) as TabOverview;
  const file = tab.name === "Text" && resource ? fileNameOf(resource) : FILES[tab.name];
  const size = formatBytes(overview.bytes);
  const [phrase, setPhrase] = useState<string>();
  const finding = useFinding(id, tab.name, isRead ? "" : (phrase ?? ""));
  const findInput = useRef<HTMLInputElement>(null);
  const findButton = useRef<HTMLButtonElement>(null);

  function openFind(): void {
    if (isRead) setChosen(plain);
    setPhrase(phrase ?? "");
    findInput.current?.focus();
    findInput.current?.select();
  }

  return (
    <section
      aria-label="Result"
      className={`card result ${isError ? "result-error" : ""}`}
      onKeyDownCapture={(event) => {
        if (event.key !== "f" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        openFind();
      }}
    >
      <Tabs
        className="result-views"
        selectedKey={name}
        onSelectionChange={(name) => {
          if (name === readName) setWantsTable(true);
          setChosen(name as TabName);
        }}
      >
        <header className="card-header result-header">
          <p role="status" className="row">
            {headline ?? (
              <>
                <strong className="result-outcome">{isError ? "Tool error" : "Done"}</strong>
                <span className="dim">
                  {typeof call?.durationMs === "number" ? `${formatDuration(call.durationMs)} · ${size}` : size}
                </span>
              </>
            )}
          </p>
          <div className="push result-tools">
            <TabList aria-label="Views of the result" className="result-tabs">
              {names.map((name) => (
                <Tab key={name} id={name} className="result-tab">
                  {name}
                </Tab>
              ))}
            </TabList>
            <Button
              ref={findButton}
              variant="quiet"
              size="small"
              aria-expanded={phrase !== undefined}
              onPress={openFind}
            >
              Find
            </Button>
            <CopyButton text={tab.hasSource ? () => rpc("result_text", { id, tab: tab.name }) : ""} />
            <Button
              variant="quiet"
              size="small"
              isDisabled={!tab.hasSource}
              onPress={() => send("save_result", { id, tab: tab.name, suggestedName: file })}
            >
              Save
            </Button>
          </div>
        </header>
        {phrase !== undefined && (
          <FindBar
            ref={findInput}
            phrase={phrase}
            finding={finding}
            onChange={setPhrase}
            onClose={() => {
              setPhrase(undefined);
              findButton.current?.focus();
            }}
          />
        )}
        <TabPanel key={name} id={name} className="result-body">
          {!isRead ? (
            <Rows key={id} sheet={{ id, tab }} search={finding.search} {...handlers} />
          ) : reading ? (
            <ReadingView key={id} reading={reading} onSave={handlers.onSave} />
          ) : table.reply === undefined ? (
            <Pending what="the table" error={table.error} retry={table.retry} />
          ) : (
            <p className="dim result-nothing">These records do not make a table. The other tabs show them.</p>
          )}
        </TabPanel>
      </Tabs>
    </section>
  );
}

function Rows({ sheet, search, ...handlers }: Handlers & { sheet: Sheet; search: Search | undefined }): ReactElement {
  const { listing, error, retry } = useListing(sheet, search);
  if (!listing) return <Pending what="the result" error={error} retry={retry} />;
  return sheet.tab.name === "Text" ? (
    <ContentRows listing={listing} {...handlers} />
  ) : (
    <JsonTree listing={listing} label={`${sheet.tab.name} result`} />
  );
}
