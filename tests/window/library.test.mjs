// Resources, templates and prompts, and finding them with Ctrl+K.

import assert from "node:assert/strict";
import { chat, chatTest } from "./chatting.mjs";
import { flowTest, until, windowTest } from "./harness/index.mjs";
import { button, EVERYTHING, MODERN, openTool, outcome, runTool, serverItem, tab, withServer } from "./steps.mjs";

const addModern = (app) => app.cli("add", "modern", "--", process.execPath, MODERN, "--whole");
const result = (app) => app.page.byRole("region", "Result");

async function find(app, words) {
  await app.press("Control+k");
  await app.page.byRole("combobox", "Search everything").type(words);
}

windowTest(
  "a template is completed by its server, read, and attached to the chat",
  async (app) => {
    const { page } = app;
    await serverItem(app, "modern", "Ready").waitFor();
    await tab(app, "Resources").click();
    await page.byRole("option", "note").click();
    await page.byRole("combobox", "name").type("sh");
    await page
      .byRole("listbox", /Suggestions/)
      .byRole("option", "shopping")
      .click();
    await button(page, "Read").click();
    await result(app)
      .having(/notes:\/\/note\/shopping.*Buy milk/)
      .waitFor();
    await app.audit("a template");
    await button(result(app), "Copy").click();
    await until("the note alone to be copied", async () => (await app.clipboard()) === "Buy milk");
    await button(page, "Attach to chat").click();
    await button(chat(app), /shopping 8 B$/).waitFor();
  },
  { prepare: addModern },
);

windowTest(
  "a watched resource follows its server's changes",
  async (app) => {
    const { page } = app;
    await serverItem(app, "everything", "Ready").waitFor();
    await tab(app, "Resources").click();
    await page.byRole("option", "Dynamic Text Resource").click();
    await page.byRole("combobox", "resourceId").fill("7");
    await app.press("Tab");
    await button(page, "Read").click();
    await button(page, "Watch").click();
    await button(page, "Stop watching").waitFor();

    await tab(app, "Tools").click();
    await runTool(app, "toggle-subscriber-updates");
    await outcome(app).having(/^Done/).waitFor();
    await tab(app, "Resources").click();
    await page.byRole("option", "demo://resource/dynamic/text/7").click();
    // Its text holds the time at which it was read.
    const text = result(app)
      .having(/^Live/)
      .byText(/^Resource 7:/);
    const first = await text.text();
    await until("the text to change untouched", async () => (await text.text()) !== first);
  },
  withServer("everything", EVERYTHING),
);

windowTest(
  "a resource link in a result can be followed, and Markdown is drawn",
  async (app) => {
    const { page } = app;
    await runTool(app, "get-resource-links");
    await button(outcome(app), "Open resource").nth(0).click();
    await page
      .byRole("region", /^Resource demo:/)
      .byRole("region", "Result")
      .having(/Save resource/)
      .waitFor();
    await page.byRole("option", "architecture.md").click();
    await result(app)
      .byRole("heading", /Architecture/)
      .waitFor();
    await app.auditInLongRun("a Markdown resource");
  },
  withServer("everything", EVERYTHING),
);

chatTest(
  "a prompt's second field is completed from its first, and its preview goes to the chat",
  async (app) => {
    const { page } = app;
    await serverItem(app, "modern", "Ready").waitFor();
    await tab(app, "Prompts").click();
    await page.byRole("option", "trip").click();
    await page.byRole("combobox", "country").fill("Japan");
    await app.press("Tab");
    const city = page.byRole("combobox", "city");
    await until("Japan's cities", async () => (await city.attribute("placeholder")) === "Kyoto, Osaka");
    await city.type("K");
    await page.byRole("option", "Kyoto").click();
    await button(page, "Preview").click();
    await page
      .byRole("region", "Preview")
      .having(/^As you.*Plan a trip to Kyoto, Japan\./)
      .waitFor();
    await app.auditInLongRun("a prompt");
    await button(page, "Send to chat").click();
    await button(chat(app), /^trip /).click();
    await page
      .byRole("dialog", "trip")
      .having(/Plan a trip to Kyoto/)
      .waitFor();
  },
  addModern,
);

flowTest(
  "Ctrl+K opens a prompt, a resource and a tool, and runs an action",
  async (app) => {
    const { page } = app;
    await serverItem(app, "modern", "Ready").waitFor();
    await find(app, "plans trip\n");
    await page.byRole("region", "Prompt trip").byCss("input:focus").waitFor();
    await find(app, "shopping\n");
    await result(app)
      .having(/Buy milk/)
      .waitFor();
    await find(app, "says text back\n");
    await page.byRole("region", "Tool echo").waitFor();
    await find(app, "stop modern\n");
    await serverItem(app, "modern", "Off").waitFor();

    // Looking at a resource of a stopped server does not start it.
    await tab(app, "Resources").click();
    await button(page, "Start and read").waitFor();
    assert.equal(await serverItem(app, "modern", "Off").count(), 1);
  },
  { prepare: addModern },
);

windowTest(
  "the log level decides which messages arrive, and a task shows its state",
  async (app) => {
    const { page } = app;
    await serverItem(app, "modern", "Ready").waitFor();
    await tab(app, "Log").click();
    await button(page, /Log level/).click();
    await page.byRole("option", "Level: error").click();
    await button(page, /Level: error/).waitFor();
    await tab(app, "Tools").click();
    await runTool(app, "chatter");
    await outcome(app).having(/^Done/).waitFor();
    await tab(app, "Log").click();
    const log = page.byRole("region", "Log").having(/error chatter: At error/);
    assert.doesNotMatch(await log.text(), /At info/);
    await app.audit("the log");

    await tab(app, "Tools").click();
    await openTool(app, "bake");
    await button(page, "Run").click();
    await outcome(app)
      .having(/Task.*Working: In the oven/)
      .waitFor();
    await button(outcome(app), "Cancel").click();
    await outcome(app)
      .having(/^Cancelled/)
      .waitFor();
  },
  { prepare: addModern },
);
