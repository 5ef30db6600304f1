// Splits code into coloured tokens with highlight.js. It is loaded when code is first shown.

import bash from "highlight.js/lib/languages/bash";
import c from "highlight.js/lib/languages/c";
import cpp from "highlight.js/lib/languages/cpp";
import csharp from "highlight.js/lib/languages/csharp";
import css from "highlight.js/lib/languages/css";
import dockerfile from "highlight.js/lib/languages/dockerfile";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import javascript from "highlight.js/lib/languages/javascript";
import json from "highlight.js/lib/languages/json";
import kotlin from "highlight.js/lib/languages/kotlin";
import markdown from "highlight.js/lib/languages/markdown";
import php from "highlight.js/lib/languages/php";
import python from "highlight.js/lib/languages/python";
import ruby from "highlight.js/lib/languages/ruby";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import swift from "highlight.js/lib/languages/swift";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { createLowlight } from "lowlight";

const lowlight = createLowlight({
  ...{ bash, c, cpp, csharp, css, dockerfile, go, ini, java, javascript, json },
  ...{ kotlin, markdown, php, python, ruby, rust, sql, swift, typescript, xml, yaml },
});

export interface Token {
  text: string;
  className?: string;
}

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

/** Returns the tokens of each line, or nothing for an unknown language. `language` may be a file's extension. */
export function tokenize(language: string, lines: string[]): Token[][] {
  if (!lowlight.registered(language)) return [];
  const tokens: Token[][] = [[]];
  function visit(node: Node, className?: string): void {
    if (node.type === "element") {
      const [own] = node.properties.className as string[];
      for (const child of node.children) visit(child, own);
    } else if (node.type === "text") {
      for (const [index, text] of node.value.split("\n").entries()) {
        if (index > 0) tokens.push([]);
        if (text) tokens.at(-1)?.push({ text, className });
      }
    }
  }
  for (const node of lowlight.highlight(language, lines.join("\n")).children) visit(node);
  return tokens;
}
