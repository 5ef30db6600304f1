// The card that shows a tool's result: how it ended, its views, and Find, Copy and Save.

import { type ReactElement, useMemo, useRef, useState } from "react";
import { Tab, TabList, TabPanel, Tabs } from "react-aria-components";
import { Button } from "../Button";
import { CopyButton } from "../CopyButton";
import { JsonTree } from "../json-view/JsonTree";
import { type Listing, listJson } from "../json-view/listing";
import type { Handlers } from "./BlockHead";
import { ContentRows } from "./ContentRows";
import { type Content, layOut } from "./content";
import { FindBar, useFinding } from "./FindBar";
import { byteSize, duration, textBytes, textToBase64 } from "./files";
import { jsonTexts, leadsWithStructured, type Reading, readResult } from "./reading";
import "./result.css";

type ViewName = "Structured" | "Text" | "Tree" | "Raw";
/** `source` is what Copy and Save give: the server's own text, not the layout of it. */
type View = { source: string; file: string } & ({ listing: Listing } | { content: Content });

/** The views that a result has. Each is built when it is first shown. */
function viewsOf(result: string, { structured, blocks, isJson }: Reading): Map<ViewName, () => View> {
  const views = new Map<ViewName, () => View>();
  const tree = (source: string, file: string) => (): View => ({ source, file, listing: listJson(source) });
  if (structured !== undefined) views.set("Structured", tree(structured, "structured.json"));
  if (structured === undefined || blocks.length > 0) {
    views.set("Text", () => {
      const content = layOut(blocks);
      return { source: content.text, file: "result.txt", content };
    });
  }
  const json = jsonTexts(blocks);
  if (json.length > 0) views.set("Tree", tree(json.length > 1 ? `[${json.join(",")}]` : json.join(""), "text.json"));
  if (isJson) views.set("Raw", tree(result, "result.json"));
  return views;
}

type Props = Handlers & { result: string; durationMs?: number | null };

export function ResultView({ result, durationMs, ...handlers }: Props): ReactElement {
  const { isError, views, leading, size } = useMemo(() => {
    const reading = readResult(result);
    return {
      isError: reading.isError,
      views: viewsOf(result, reading),
      leading: leadsWithStructured(reading) ? ("Structured" as const) : ("Text" as const),
      size: byteSize(textBytes(result)),
    };
  }, [result]);
  const [chosen, setChosen] = useState<ViewName>();
  const name = chosen && views.has(chosen) ? chosen : leading;
  const view = useMemo(() => (views.get(name) as () => View)(), [views, name]);
  const [phrase, setPhrase] = useState<string>();
  const finding = useFinding("listing" in view ? view.listing.text : view.content.text, phrase ?? "");
  const findInput = useRef<HTMLInputElement>(null);
  const findButton = useRef<HTMLButtonElement>(null);

  function openFind(): void {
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
      <Tabs className="result-views" selectedKey={name} onSelectionChange={(id) => setChosen(id as ViewName)}>
        <header className="card-header result-header">
          <p role="status" className="row">
            <strong className="result-outcome">{isError ? "Tool error" : "Done"}</strong>
            <span className="dim">{typeof durationMs === "number" ? `${duration(durationMs)} · ${size}` : size}</span>
          </p>
          <div className="push result-tools">
            <TabList aria-label="Views of the result" className="result-tabs">
              {[...views.keys()].map((id) => (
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
            <CopyButton text={view.source} />
            <Button
              variant="quiet"
              size="small"
              isDisabled={view.source === ""}
              onPress={() => handlers.onSave(view.file, textToBase64(view.source))}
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
          {"listing" in view ? (
            <JsonTree key={result} listing={view.listing} label={`${name} result`} matches={finding.matches} />
          ) : (
            <ContentRows key={result} content={view.content} matches={finding.matches} {...handlers} />
          )}
        </TabPanel>
      </Tabs>
    </section>
  );
}
