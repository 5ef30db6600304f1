// Shows a tool's result as a card with its outcome, a tab for each format, and Find, Copy and Save.

import { type ReactElement, type ReactNode, useMemo, useRef, useState } from "react";
import { Tab, TabList, TabPanel, Tabs } from "react-aria-components";
import type { Reading } from "../../api";
import { textBytes, textToBase64 } from "../../lib/bytes";
import { essence, fileName } from "../../lib/files";
import { formatBytes, formatDuration } from "../../lib/format";
import { jsonTexts, leadsWithStructured, type ParsedResult, readResult } from "../../lib/toolResult";
import { Button } from "../Button";
import { CopyButton } from "../CopyButton";
import { JsonTree } from "../json-view/JsonTree";
import { type Listing, listJson } from "../json-view/listing";
import { Pending } from "../Notice";
import type { Handlers } from "./BlockHead";
import { ContentRows } from "./ContentRows";
import { type Content, layOut } from "./content";
import { FindBar, useFinding } from "./FindBar";
import { ReadingView } from "./ReadingView";
import type { ReadingState } from "./useReading";

type TabName = "Table" | "Difference" | "Structured" | "Markdown" | "Text" | "Tree" | "Raw";
/** `source` is what Copy and Save use. It is the server's original text, not the formatted one. */
type TabContent = { source: string; file: string } & (
  | { listing: Listing }
  | { content: Content }
  | { reading: Reading | undefined }
);

const READINGS = { records: "Table", patch: "Difference", markdown: "Markdown" } as const;

/** Markdown is not virtualised, so a longer text is shown only as plain text. */
const MAX_MARKDOWN = 300_000;

/** Returns the tabs that a result has. Each tab's content is built when it is first shown. */
function tabsOf(result: string, parsed: ParsedResult): Map<TabName, () => TabContent> {
  const { structured, blocks, isJson } = parsed;
  const tabs = new Map<TabName, () => TabContent>();
  const tree = (source: string, file: string) => (): TabContent => ({ source, file, listing: listJson(source) });
  if (structured !== undefined) tabs.set("Structured", tree(structured, "structured.json"));
  const only = blocks.length === 1 ? blocks[0] : undefined;
  // A single resource is copied and saved as its own text, without the URI above it.
  const document = only?.kind === "textResource" && {
    source: only.text,
    file: fileName("resource", only.mimeType ?? "text/plain", only.uri),
  };
  if (document && essence(only.mimeType ?? "") === "text/markdown" && only.text.length <= MAX_MARKDOWN) {
    tabs.set("Markdown", () => ({ ...document, reading: { kind: "markdown", text: only.text } }));
  }
  if (structured === undefined || blocks.length > 0) {
    tabs.set("Text", () => {
      const content = layOut(blocks);
      return { source: only && "base64" in only ? "" : content.text, file: "result.txt", ...document, content };
    });
  }
  const json = jsonTexts(blocks);
  if (json.length > 0) tabs.set("Tree", tree(json.length > 1 ? `[${json.join(",")}]` : json.join(""), "text.json"));
  if (isJson) tabs.set("Raw", tree(result, "result.json"));
  return tabs;
}

type Props = Handlers & {
  result: string;
  durationMs?: number | null;
  /** The server's original JSON, if `result` was converted from something other than a tool result. */
  raw?: string;
  /** Content that replaces the outcome in the header. */
  headline?: ReactNode;
  /** The first of these tabs that the result has is selected initially. */
  prefers?: TabName[];
  /** What the core reads in the result, if it is that of a recorded call. */
  read?: ReadingState;
};

export function ResultView({
  result,
  durationMs,
  raw = result,
  headline,
  prefers,
  read,
  ...handlers
}: Props): ReactElement {
  const { isError, tabs, leading, plain, size } = useMemo(() => {
    const parsed = readResult(result);
    return {
      isError: parsed.isError,
      tabs: tabsOf(raw, parsed),
      leading: leadsWithStructured(parsed) ? ("Structured" as const) : ("Text" as const),
      plain: parsed.blocks.length > 0 || parsed.structured === undefined ? ("Text" as const) : ("Structured" as const),
      size: formatBytes(textBytes(result)),
    };
  }, [result, raw]);
  const [chosen, setChosen] = useState<TabName>();
  const reading = read?.reply?.reading;
  const readName = read?.request ? "Table" : reading && READINGS[reading.kind];
  // Beside a table, one tree is enough, and a narrow card has no room for more tabs.
  const isSpare = (id: TabName): boolean => id === "Tree" && readName !== undefined && tabs.has("Structured");
  const names = [...new Set([...(readName ? [readName] : []), ...tabs.keys()])].filter((id) => !isSpare(id));
  const wanted = [chosen, ...(prefers ?? []), read?.reply?.isWhole ? readName : undefined];
  const name = wanted.find((id) => id && names.includes(id)) ?? leading;
  const isRead = name === readName;
  // Copy and Save give the text that a reading was made from.
  const drawn = isRead ? plain : name;
  const content = useMemo(() => (tabs.get(drawn) as () => TabContent)(), [tabs, drawn]);
  const tab: TabContent = isRead ? { source: content.source, file: content.file, reading } : content;
  const [phrase, setPhrase] = useState<string>();
  const finding = useFinding(
    "listing" in tab ? tab.listing.text : "content" in tab ? tab.content.text : "",
    phrase ?? "",
  );
  const findInput = useRef<HTMLInputElement>(null);
  const findButton = useRef<HTMLButtonElement>(null);

  function openFind(): void {
    if ("reading" in tab) setChosen(plain);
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
        onSelectionChange={(id) => {
          if (id === readName) read?.request?.();
          setChosen(id as TabName);
        }}
      >
        <header className="card-header result-header">
          <p role="status" className="row">
            {headline ?? (
              <>
                <strong className="result-outcome">{isError ? "Tool error" : "Done"}</strong>
                <span className="dim">
                  {typeof durationMs === "number" ? `${formatDuration(durationMs)} · ${size}` : size}
                </span>
              </>
            )}
          </p>
          <div className="push result-tools">
            <TabList aria-label="Views of the result" className="result-tabs">
              {names.map((id) => (
                <Tab key={id} id={id} className="result-tab">
                  {id}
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
            <CopyButton text={tab.source} />
            <Button
              variant="quiet"
              size="small"
              isDisabled={tab.source === ""}
              onPress={() => handlers.onSave(tab.file, textToBase64(tab.source))}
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
          {"listing" in tab ? (
            <JsonTree key={result} listing={tab.listing} label={`${name} result`} matches={finding.matches} />
          ) : "content" in tab ? (
            <ContentRows key={result} content={tab.content} matches={finding.matches} {...handlers} />
          ) : tab.reading ? (
            <ReadingView key={result} reading={tab.reading} onSave={handlers.onSave} />
          ) : read && read.reply === undefined ? (
            <Pending what="the table" error={read.error} retry={read.retry} />
          ) : (
            <p className="dim result-nothing">These records do not make a table. The other tabs show them.</p>
          )}
        </TabPanel>
      </Tabs>
    </section>
  );
}
