// Parses and draws a piece of Markdown. The parser is large, so this file is loaded on first use.

import { Image } from "lucide-react";
import { memo, type ReactElement } from "react";
import ReactMarkdown, { type Components, type ExtraProps } from "react-markdown";
import remarkGfm from "remark-gfm";
import { CopyButton } from "../CopyButton";
import { VisibleText } from "../VisibleText";
import { Address } from "./Address";

function CodeBlock({ node }: ExtraProps): ReactElement {
  const code = node?.children.find((child) => child.type === "element");
  const text = code?.children.find((child) => child.type === "text")?.value.replace(/\n$/, "") ?? "";
  const language = String(code?.properties.className ?? "").replace(/^language-/, "");
  return (
    <figure className="card markdown-code">
      <figcaption className="row">
        <VisibleText className="dim truncate fill" text={language} />
        <CopyButton text={text} />
      </figcaption>
      <pre>
        <VisibleText text={text} />
      </pre>
    </figure>
  );
}

const PLUGINS = [remarkGfm];
const COMPONENTS: Components = {
  a: ({ href = "", children }) => (
    <Address uri={href} explanation="This link leads to">
      {children}
    </Address>
  ),
  img: ({ src = "", alt }) => (
    <Address uri={src} explanation="Wicket loads no image from the web. This one is at" className="markdown-image">
      <Image size={13} aria-hidden />
      {alt ? `Image: ${alt}` : "Image"}
    </Address>
  ),
  pre: CodeBlock,
  table: ({ children }) => (
    <div className="markdown-table">
      <table>{children}</table>
    </div>
  ),
};

export const Section = memo(function Section({ text }: { text: string }): ReactElement {
  return (
    <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
      {text}
    </ReactMarkdown>
  );
});
