// MCP Apps as people use them: the sample's view, and two official examples.

import assert from "node:assert/strict";
import { chat, chatFlowTest, chatTest, idle, messages, say, todos } from "./chatting.mjs";
import { flowTest, until } from "./harness/index.mjs";
import { call } from "./provider.mjs";
import { button, dialog, outcome, published, runTool, tab } from "./steps.mjs";
import { inView, turnTo, view, viewCalls } from "./viewing.mjs";

const example = (name, from) => (app) => app.cli("add", name, "--", process.execPath, published(from), "--stdio");
const frameHeight = (app, server) =>
  view(app, server)
    .byCss("iframe")
    .evaluate((frame) => frame.clientHeight);

flowTest(
  "the sample's list is a view that asks once while it is open, follows the theme and can go full size",
  async (app) => {
    const tick = (title) => inView(app, "todo", (page) => page.byRole("checkbox", new RegExp(title)).click());
    const shows = (words) => inView(app, "todo", (page) => page.byRole("heading", words).waitFor());
    await runTool(app, "list_todos");
    await shows("2 open, 0 done");
    const height = await inView(app, "todo", () => app.evaluate(() => document.body.scrollHeight));
    await until("the frame to fit the list", async () => (await frameHeight(app, "todo")) === height);

    await tick("Water");
    const approval = dialog(app, "Run set_todo_done on todo?");
    await approval.byRole("radio", /^This tool, while the view is open/).click();
    await app.screenshot("view-approval");
    await button(approval, "Allow").click();
    await shows("1 open, 1 done");
    await tick("Renew");
    await shows("0 open, 2 done");
    assert.deepEqual(await viewCalls(app), ["set_todo_done approved", "set_todo_done allowed"]);
    await app.screenshot("view-sample");
    await app.audit("a view");

    await app.setTheme("dark");
    await inView(app, "todo", () =>
      until("a dark view", () =>
        app.evaluate(() => getComputedStyle(document.body).backgroundColor === "rgb(23, 24, 26)"),
      ),
    );
    await button(view(app, "todo"), "Full size").click();
    await until("the frame to fill the window", async () => (await frameHeight(app, "todo")) > 700);
    await inView(app, "todo", (page) => page.byRole("textbox", "A new to-do").type("Call the bank\n"));
    const adding = dialog(app, "Run add_todo on todo?");
    await adding.waitFor();
    await app.screenshot("view-full-size");
    // A click lands only on what is on top.
    await button(adding, "Allow").click();
    await shows("1 open, 2 done");
    await button(view(app, "todo"), "Leave full size").click();

    await turnTo(app, "todo", "Result");
    await outcome(app)
      .byRole("region", "Result")
      .having(/Water the plants/)
      .waitFor();
    await app.screenshot("view-plain");
    await turnTo(app, "todo", "View");
    await tick("Water");
    await button(approval, "Deny").click();
    await inView(app, "todo", (page) =>
      page
        .byRole("alert")
        .having(/You denied it/)
        .waitFor(),
    );
  },
  { prepare: todos("Water the plants", "Renew the hosting") },
);

chatFlowTest(
  "the official basic example gets its result, calls its tool, logs, opens a link and posts to the chat",
  async (app, provider) => {
    const click = (name) => inView(app, "basic", (page) => button(page, name).click());
    const time = () =>
      inView(app, "basic", (page) =>
        page
          .byCss("#server-time")
          .having(/^\d{4}-/)
          .text(),
      );
    await runTool(app, "get-time");
    await button(dialog(app, "Run get-time on basic?"), "Allow").click();
    const first = await time();

    await click("Get Server Time");
    await button(dialog(app, "Run get-time on basic?").having(/Asked by the view/), "Allow").click();
    await until("a later time", async () => (await time()) > first);

    const link = dialog(app, "The view of basic wants to open a link");
    await click("Open Link");
    await button(link, "Decline").click();
    await click("Open Link");
    await link.having(/https:\/\/modelcontextprotocol\.io\//).waitFor();
    await app.screenshot("view-link");
    assert.deepEqual(app.desktop.openedLinks(), []);
    await button(link, "Open").click();
    await until("the link to open", () => app.desktop.openedLinks().length > 0);
    assert.deepEqual(app.desktop.openedLinks(), ["https://modelcontextprotocol.io/"]);

    provider.script.push(["I got your message."]);
    await click("Send Message");
    const message = dialog(app, "The view of basic wants to post to the chat").having(/This is message text\./);
    await message.waitFor();
    await app.audit("a view's message");
    assert.equal(provider.requests.length, 0);
    await button(message, "Send").click();
    await messages(app)
      .having(/I got your message/)
      .waitFor();
    assert.match(JSON.stringify(provider.heard), /This is message text\./);
    await app.screenshot("view-basic");

    await click("Send Log");
    await tab(app, "Log").click();
    await app.page.byText(/This is log text\./).waitFor();
  },
  example("basic", "server-basic-vanillajs"),
);

chatTest(
  "the official budget allocator shows in the chat, and comes back after a restart without another call",
  async (app, provider) => {
    const allocated = () =>
      inView(app, "budget", (page) =>
        page
          .byCss("#status-bar")
          .having(/\$[1-9]/)
          .text(),
      );
    await app.cli("rule", "allow", "budget/get-budget-data");
    provider.script.push([call("budget__get-budget-data", {})], ["Here is the budget."]);
    await say(app, "Show my budget.");
    await messages(app)
      .having(/Here is the budget/)
      .waitFor();
    await idle(app);
    const before = await allocated();
    await inView(app, "budget", (page) => page.byCss(".slider").nth(0).click());
    await until("the sum to change", async () => (await allocated()) !== before);
    assert.equal(await chat(app).byCss("iframe").count(), 1);
    await app.screenshot("view-budget");

    await button(view(app, "budget"), "Full size").click();
    await until("the frame to fill the window", async () => (await frameHeight(app, "budget")) > 700);
    await app.screenshot("view-budget-full");

    await app.press("Escape");
    await until("the frame to shrink", async () => (await frameHeight(app, "budget")) < 700);

    await button(chat(app), "New chat").click();
    await view(app, "budget").waitForGone();
    await app.restart();
    await button(chat(app), "Chats: New chat").click();
    await app.page.byRole("option", /Show my budget/).click();
    assert.equal(await allocated(), before);
    assert.equal(JSON.parse(await app.cli("activity", "--json")).length, 1);

    await button(app.page, "Stop").click();
    await view(app, "budget")
      .having(/budget, which is not running.*Done/s)
      .waitFor();
    await app.screenshot("view-stopped");
    await button(view(app, "budget"), "Start").press("Enter");
    assert.equal(await allocated(), before);
  },
  example("budget", "server-budget-allocator"),
);
