// What reaches a server, what comes back, and the questions and rules in between.

import assert from "node:assert/strict";
import { flowTest, until, windowTest } from "./harness/index.mjs";
import { button, dialog, MIRROR, MODERN, openTool, outcome, runTool, serverItem, withServer } from "./steps.mjs";

const mirror = withServer("local", MIRROR);
const approval = (app) => dialog(app, "Run mirror on local?");

flowTest(
  "9007199254740993 stays itself through the form, the approval, the result and the history",
  async (app) => {
    const exact = /"id": ?9007199254740993\b/;
    await openTool(app, "mirror");
    await app.type("9007199254740993\n");
    await approval(app).byRole("row").having("id 9007199254740993 number").waitFor();
    await button(approval(app), "Allow").click();
    await outcome(app).having(exact).waitFor();

    await app.restart();
    await button(app.page, "Activity").click();
    await app.page.byRole("option", /^mirror Done local/).click();
    await app.page.byRole("row").having("id 9007199254740993 number").waitFor();
    await outcome(app).having(exact).waitFor();
  },
  mirror,
);

windowTest(
  "a pending approval survives a reload and being put off, and its call runs once",
  async (app) => {
    await openTool(app, "mirror");
    await app.type("41\n");
    await approval(app).waitFor();
    await app.reload();
    await approval(app).byRole("row").having("id 41 number").waitFor();
    assert.ok(await button(approval(app), "Deny").isFocused());

    await button(approval(app), "Later").click();
    await button(app.page, "Waiting for you 1").click();
    await app.auditInLongRun("Waiting for you");
    await button(app.page, "Review").click();
    await button(approval(app), "Allow").click();
    await serverItem(app, "local", "Ready").click();
    await outcome(app)
      .having(/"id": ?41/)
      .waitFor();
    const calls = JSON.parse(await app.cli("activity", "--json"));
    assert.deepEqual(
      calls.map(({ verdict, outcome }) => [verdict, outcome]),
      [["approved", "ok"]],
    );
  },
  mirror,
);

const MARKUP = '<img id="planted" src="x"><b>bold</b>\u202e';
const SHOWN = '<img id="planted" src="x"><b>bold</b>\\u{202e}';

windowTest(
  "markup in a tool's name, description, result and log stays text",
  async (app) => {
    const { page } = app;
    async function showsAsText(scope) {
      await until(`${scope} to show the markup`, async () => (await scope.text()).includes(SHOWN));
      assert.equal(await app.evaluate(() => document.querySelector("#planted, b")), null);
    }
    await page.byRole("option", SHOWN).click();
    await showsAsText(page.byRole("listbox", "Tools"));
    await showsAsText(page.byRole("region", `Tool ${SHOWN}`));
    await button(page, "Run").click();
    await showsAsText(dialog(app));
    await page.byRole("radio", /This tool, from now on/).click();
    await button(page, "Allow").click();
    await showsAsText(outcome(app));
    await page.byRole("tab", "Log").click();
    await showsAsText(page.byRole("region", "Log"));
    await button(page, "Activity").click();
    await showsAsText(page.byRole("listbox", "Calls"));
    await button(page, "Rules").click();
    await showsAsText(page.byRole("list", "Rules"));
  },
  withServer("local", MIRROR, "-e", `MARKUP=${MARKUP}`),
);

windowTest(
  "arguments that break the schema are held back with the error at the field, until sent anyway",
  async (app) => {
    const { page } = app;
    await runTool(app, "mirror");
    await page.byCss("[aria-invalid=true]:focus").waitFor();
    assert.ok(await page.byRole("textbox", "id").isFocused());
    assert.deepEqual(JSON.parse(await app.cli("activity", "--json")), []);

    await app.auditInLongRun("a form with errors");
    await button(page, "Edit as JSON").click();
    await page.byCss(".json-editor-host").focus();
    await app.press("Control+a");
    await app.paste('{"id": "7"}');
    await button(page, "Send anyway").click();
    await approval(app).byRole("row").having("id 7 text").waitFor();
    await button(approval(app), "Allow").click();
    await outcome(app)
      .having(/"id": ?"7"/)
      .waitFor();
  },
  mirror,
);

windowTest(
  "a running call shows its progress, and Cancel reaches the server",
  async (app) => {
    await runTool(app, "stall");
    await outcome(app).byRole("progressbar").having("Thinking 3 of 10").waitFor();
    await app.auditInLongRun("a running call");
    await button(outcome(app), "Cancel").click();
    await outcome(app)
      .having(/^Cancelled/)
      .waitFor();
    await app.page.byRole("tab", "Log").click();
    await app.page.byText("told to cancel").waitFor();
  },
  mirror,
);

windowTest(
  "a tool's rule menu denies and allows it, and revoking the rule brings the question back",
  async (app) => {
    const { page } = app;
    async function runUnder(rule) {
      await button(page, /^Rule: /).click();
      await page.byRole("menuitemradio", rule).click();
      await button(page, `Rule: ${rule.toLowerCase()}`).waitFor();
      await button(page, "Run").click();
    }
    await openTool(app, "mirror");
    await app.type("5");
    await runUnder("Deny");
    await outcome(app)
      .having(/^Refused/)
      .waitFor();
    await runUnder("Allow");
    await outcome(app)
      .having(/"id": ?5/)
      .waitFor();

    await button(page, "Rules").click();
    await button(page.byRole("listitem").having(/^Allow mirror on local/), "Revoke").click();
    await page.byRole("heading", "No rules yet").waitFor();
    await serverItem(app, "local", "Ready").click();
    await button(page, "Run").click();
    await approval(app).waitFor();
  },
  mirror,
);

windowTest(
  "a server's link is shown whole and opens only when the person says so",
  async (app) => {
    const url = "https://xn--bcher-kva.example/in?a=1";
    await runTool(app, "visit");
    const link = dialog(app, "local wants you to open a link").having(/may imitate another site/);
    await link.byText(url).waitFor();
    assert.deepEqual(app.desktop.openedLinks(), []);
    await app.auditInLongRun("a link");
    await button(link, "Open").click();
    await until("the link", () => app.desktop.openedLinks().length);
    await button(dialog(app, "local is waiting for you in the browser"), "Continue").click();
    await outcome(app).having(/^Done/).waitFor();
    assert.deepEqual(app.desktop.openedLinks(), [url]);
  },
  mirror,
);

flowTest(
  "a server's form stays open on a bad answer, and can be declined",
  async (app) => {
    await runTool(app, "book_table");
    const form = dialog(app, "modern asks you");
    await form.byRole("textbox", "Name").fill("Ada");
    await form.byRole("textbox", "Email").fill("ops-team");
    await button(form, "Send").click();
    await until("the error", async () => (await form.byRole("textbox", "Email").attribute("aria-invalid")) === "true");
    await app.audit("a server's form");
    await button(form, "Decline").click();
    await outcome(app)
      .having(/decline/)
      .waitFor();
  },
  withServer("modern", MODERN),
);

windowTest(
  "Activity reads older calls as its list is scrolled, and takes in those of the command line",
  async (app) => {
    await app.evaluate(async () => {
      const request = { server: "local", tool: "mirror", sendAnyway: false };
      for (let id = 1; id <= 130; id++) {
        const args = JSON.stringify({ request: { ...request, arguments: `{"id":${id}}` } });
        await window.__TAURI_INTERNALS__.invoke("rpc", { command: "run_tool", args });
      }
    });
    await button(app.page, "Activity").click();
    await app.page.byRole("row").having("id 130 number").waitFor();
    await until("the oldest call", async () => {
      await app.page.byRole("listbox", "Calls").press("End");
      return app.page.byRole("row").having("id 1 number").count();
    });

    await app.cli("call", "local", "extra_0", "--yes");
    await app.page.byRole("listbox", "Calls").press("Home");
    await app.page.byRole("option", /^extra_0 Done local/).waitFor();
  },
  {
    async prepare(app) {
      await withServer("local", MIRROR, "-e", "EXTRA_TOOLS=1").prepare(app);
      await app.cli("rule", "deny", "local/mirror");
    },
  },
);
