// Checks that every relative link in the manual leads to a file, and to a heading in it if it names one.
// The test is here because the page's Markdown renderer reads the same dialect as GitHub.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import Markdown from "react-markdown";
import remarkGfm from "remark-gfm";
import { expect, test } from "vitest";

const TOP = resolve(import.meta.dirname, "..");

interface Page {
  anchors: Set<string>;
  /** The targets of its links and images. */
  links: string[];
}

function parse(markdown: string): Page {
  const html = renderToStaticMarkup(createElement(Markdown, { remarkPlugins: [remarkGfm] }, markdown));
  const page = new DOMParser().parseFromString(html, "text/html");
  const anchors = new Set<string>();
  for (const heading of page.querySelectorAll("h1, h2, h3, h4, h5, h6")) {
    // GitHub drops punctuation from a heading, and numbers the anchors that repeat.
    const words = heading.textContent.toLowerCase().replace(/[^\p{L}\p{N}_ -]/gu, "");
    const slug = words.replaceAll(" ", "-");
    let anchor = slug;
    for (let repeat = 1; anchors.has(anchor); repeat++) anchor = `${slug}-${repeat}`;
    anchors.add(anchor);
  }
  const links = [...page.querySelectorAll("a, img")].map(
    (link) => link.getAttribute("href") ?? link.getAttribute("src") ?? "",
  );
  return { anchors, links };
}

/** Returns the links that lead nowhere. The pages are given by their paths from the top of the repository. */
function brokenLinks(pages: Map<string, Page>): string[] {
  return [...pages].flatMap(([path, page]) =>
    page.links
      .filter((link) => {
        if (URL.canParse(link)) return false;
        const [file, anchor] = link.split("#").map(decodeURIComponent);
        const target = file ? join(dirname(path), file) : path;
        return anchor === undefined ? !existsSync(join(TOP, target)) : !pages.get(target)?.anchors.has(anchor);
      })
      .map((link) => `${path}: ${link}`),
  );
}

test("a missing file, image or heading is found", () => {
  const markdown = `
# The \`oauth\` keys
## Limits
## Limits
[a](#the-oauth-keys) [b](#limits-1) [c](../LICENSE) [d](https://example.com/#x) \`[e](code.md)\`
[f](#limits-2) [g](absent.md) ![h](absent.png)`;
  const path = join("docs", "page.md");
  const broken = ["#limits-2", "absent.md", "absent.png"].map((link) => `${path}: ${link}`);
  expect(brokenLinks(new Map([[path, parse(markdown)]]))).toEqual(broken);
});

test("every relative link in the manual leads somewhere", () => {
  const docs = readdirSync(join(TOP, "docs"), { recursive: true, encoding: "utf8" }).map((name) => join("docs", name));
  const paths = ["README.md", "CHANGELOG.md", ...docs.filter((path) => path.endsWith(".md"))];
  const pages = new Map(paths.map((path) => [path, parse(readFileSync(join(TOP, path), "utf8"))]));
  expect(brokenLinks(pages)).toEqual([]);
});
