// Finds elements as a person or a screen reader would. It runs in the page, so it uses nothing outside itself.

/** @typedef {string | { source: string, flags: string }} Pattern */
/** @typedef {{ role?: string, name?: Pattern, label?: Pattern, text?: Pattern, css?: string, having?: Pattern, nth?: number }} Step */

/**
 * The visible elements that the last step matches, each step looking inside what the one before it found.
 * @param {Step[]} steps
 * @returns {Element[]}
 */
export function query(steps) {
  /** @type {Record<string, string>} */
  const implicitRoles = {
    button: "button, summary, input[type=button], input[type=submit]",
    cell: "td",
    checkbox: "input[type=checkbox]",
    columnheader: "th",
    combobox: "select",
    complementary: "aside",
    dialog: "dialog",
    form: "form",
    group: "fieldset, details",
    heading: "h1, h2, h3, h4, h5, h6",
    img: "img",
    link: "a[href]",
    list: "ul, ol",
    listitem: "li",
    main: "main",
    navigation: "nav",
    option: "option",
    progressbar: "progress",
    radio: "input[type=radio]",
    region: "section[aria-label], section[aria-labelledby]",
    row: "tr",
    searchbox: "input[type=search]",
    spinbutton: "input[type=number]",
    status: "output",
    table: "table",
    textbox: "textarea, input:not([type]), input:is([type=text], [type=email], [type=url], [type=tel])",
  };

  /** @param {string} text */
  const squeeze = (text) => text.replace(/\s+/g, " ").trim();

  /** @param {string} text @param {Pattern} pattern */
  const matches = (text, pattern) =>
    typeof pattern === "string"
      ? squeeze(text) === squeeze(pattern)
      : new RegExp(pattern.source, pattern.flags).test(squeeze(text));

  /** @param {Element} element */
  // biome-ignore lint/performance/useDomNodeTextContent: only the text that is shown counts.
  const shownText = (element) => (element instanceof HTMLElement ? element.innerText : (element.textContent ?? ""));

  /** @param {Node} node @returns {string} */
  function spokenText(node) {
    if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
    const { display } = getComputedStyle(node);
    if (display === "none" || node.matches("[aria-hidden=true], textarea, select")) return "";
    const text =
      node.getAttribute("aria-label") ?? node.getAttribute("alt") ?? [...node.childNodes].map(spokenText).join("");
    return display === "inline" ? text : ` ${text} `;
  }

  /** @param {Element & { labels?: NodeListOf<Element> }} element */
  function label(element) {
    const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
    const named = ids.flatMap((id) => document.getElementById(id) ?? []);
    const own = [...(element.labels ?? element.querySelectorAll(":scope > legend"))];
    return named.map(spokenText).join(" ") || element.getAttribute("aria-label") || own.map(spokenText).join(" ");
  }

  /** @param {Element} element */
  const name = (element) =>
    label(element) ||
    spokenText(element).trim() ||
    element.getAttribute("title") ||
    element.getAttribute("placeholder") ||
    "";

  /** A row of a list says much, so it also goes by the title that it starts with. @param {Element} element @param {Pattern} pattern */
  function isNamed(element, pattern) {
    const title = element.matches("[role=option]") && element.querySelector("bdi");
    return matches(name(element), pattern) || (title && matches(spokenText(title), pattern));
  }

  /** @param {Element} element */
  const isVisible = (element) =>
    element.getClientRects().length > 0 && getComputedStyle(element).visibility === "visible";

  /** @param {Element[]} scopes @param {Step} step */
  function take(scopes, step) {
    const { role, text, having, nth } = step;
    if (nth !== undefined) return scopes.slice(nth).slice(0, 1);
    if (having !== undefined) return scopes.filter((element) => matches(shownText(element), having));

    const selector = role ? `[role=${role}], :is(${implicitRoles[role] ?? ":not(*)"}):not([role])` : (step.css ?? "*");
    const found = [...new Set(scopes.flatMap((scope) => [...scope.querySelectorAll(selector)]))].filter(
      (element) =>
        isVisible(element) &&
        // What lies behind a modal dialog cannot be used, but can still be read.
        !((role || step.label) && element.closest("[inert], [aria-hidden=true]")) &&
        (step.name === undefined || isNamed(element, step.name)) &&
        (step.label === undefined || matches(label(element), step.label)) &&
        (text === undefined || matches(shownText(element), text)),
    );
    if (text === undefined) return found;
    return found.filter((outer) => !found.some((inner) => inner !== outer && outer.contains(inner)));
  }

  return steps.reduce(take, [document.documentElement]);
}
