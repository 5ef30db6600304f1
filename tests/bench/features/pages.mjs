// The pages of the window. Each is timed from a click or a key to the paint of what was asked for.

import { settle } from "../contender.mjs";
import { timeToPaint } from "../paint.mjs";
import { watchCpu } from "../processes.mjs";

/** @typedef {import("../../window/harness/locator.mjs").Locator} Locator */

/** Runs in the page. */
function showsAwaited() {
  const [css, text] = globalThis.awaited;
  return [...document.querySelectorAll(css)].some((element) => element.textContent.includes(text));
}

/**
 * Yields each feature's name and cost. Each step begins where the one before it ended.
 * @param {import("./home.mjs").Home} home
 * @returns {AsyncGenerator<[string, import("./home.mjs").Cost]>}
 */
export async function* pages(home) {
  // Finding an element by its role would cost the page more than most of these steps do.
  const find = (/** @type {string} */ css, /** @type {RegExp} */ text) => home.page.byCss(css).having(text).nth(0);
  const side = (/** @type {RegExp} */ name) => find(".sidebar-item", name);
  const tab = (/** @type {RegExp} */ name) => find("[role=tab]", name);
  const option = (/** @type {RegExp} */ name) => find("[role=option]", name);
  const button = (/** @type {RegExp} */ name) => find("button", name);
  const field = (/** @type {string} */ label) => home.page.byCss(`input[aria-label="${label}"]`);
  const rows = (/** @type {string} */ list) => `[aria-label="${list}"] [role=option]`;

  /**
   * Each has a name if it is timed, what is clicked or where a key is typed, and the element and text that must show.
   * @type {[string, Locator | [Locator, string], string, string?][]}
   */
  const table = [
    ["Rules", side(/^Rules/), ".rule-group", "shop"],
    ["Connected apps", side(/^Connected apps/), '[aria-label="Apps on this computer"]', "Cursor"],
    ["Settings", side(/^Settings/), '[aria-label="Secrets"]', "TOKEN_0"],
    ["a project", find(".sidebar-projects .sidebar-item", /^shop/), ".rule-group"],
    ["a server's tools", find(".sidebar-servers .sidebar-item", /^shop/), rows("Tools"), "chatter"],
    ["a tool", option(/^chatter/), '[aria-label="Tool chatter"] button', "Run"],
    ["a run that starts its server", button(/^Run/), '[aria-label="Outcome"]', "Done."],
    ["", option(/^report/), '[aria-label="Tool report"] button', "Run"],
    ["a run with a large result", button(/^Run/), '[aria-label="Outcome"]', "Please"],
    ["resources", tab(/^Resources/), rows("Resources"), "guide"],
    ["prompts", tab(/^Prompts/), rows("Prompts"), "brief"],
    ["traffic", tab(/^Traffic/), rows("Traffic"), "tools/call"],
    ["the list of tools in the traffic", option(/tools\/list/), ".column", "inputSchema"],
    ["the log", tab(/^Log/), ".log-line", "Please"],
    ["a server's setup", tab(/^Setup/), "[role=tabpanel] form"],
    ["sessions", side(/^Activity/), '[aria-label="Session"] .session-call'],
    ["a session's changes", option(/\d{3} files/), ".changed-file", "Second"],
    ["the question before an undo", button(/^Undo all/), "[role=alertdialog]", "Will be undone"],
    ["undoing a session", button(/^Undo [\d,]+ changes/), ".changed-report", "Undid"],
    ["a search of the sessions", [field("Search sessions"), "§"], ".column", "Nothing matches"],
    ["all calls", find(".segment", /^All calls/), rows("Calls")],
    ["a search of the calls", [field("Search activity"), "§"], ".page", "Nothing matches"],
    ["chats", home.page.byCss(".chat-title"), rows("Chats")],
    ["a long chat", option(/^QUESTION/), ".transcript .answer", "Please"],
    ["", home.page.byCss(".chat-title"), rows("Chats")],
    ["a search of the chats", [field("Search chats"), "§"], ".search-list-none", "No chat has"],
  ];
  await home.start();
  await settle();
  for (const [name, step, css, text = ""] of table) {
    const [target, key] = Array.isArray(step) ? step : [step];
    await target.waitFor();
    await home.evaluate((...awaited) => void Object.assign(globalThis, { awaited }), css, text);
    const cpuMs = watchCpu(home.processes());
    const act = () => (key ? target.type(key) : target.click());
    const ms = await timeToPaint(home, key ? "keydown" : "mousedown", act, showsAwaited);
    if (name) yield [`Window: ${name}`, { ms, cpuMs: cpuMs() }];
  }
  await home.screenshot(`bench-features-${home.size.files}`);
}
