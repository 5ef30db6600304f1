// A server's request for a model, from its dialog to what the server gets.

import assert from "node:assert/strict";
import { join } from "node:path";
import { chatTest, everything, messages, say } from "./chatting.mjs";
import { REPOSITORY, until, windowTest } from "./harness/index.mjs";
import { call } from "./provider.mjs";
import { button, dialog, openTool, outcome, runTool, withServer } from "./steps.mjs";

const request = (app) => dialog(app, "everything wants to use your model");
const field = (app, name) => request(app).byRole("textbox", name);

async function trigger(app) {
  await openTool(app, "trigger-sampling-request");
  await app.type("Name a colour\n");
  await request(app).waitFor();
}

chatTest(
  "the model gets the edited request and no chat, and the server gets the edited reply",
  async (app, provider) => {
    provider.script.push(["Noted."], ["Teal"]);
    await say(app, "A private remark");
    await messages(app).byText("Noted.").waitFor();
    await trigger(app);
    assert.ok(await button(request(app), "Deny").isFocused());
    assert.match(await field(app, "User message").value(), /Name a colour/);
    await field(app, "System prompt").fill("Answer in one word.");
    await field(app, "User message").fill("Name a cold colour");
    await button(request(app), "Model: scripted/large").click();
    await app.page.byRole("option", "small-mini scripted").click();
    assert.equal(provider.requests.length, 1);
    await button(request(app), "Generate").click();

    assert.equal(await field(app, "Reply").value(), "Teal");
    const { model, max_tokens, messages: sent } = provider.requests[1];
    assert.deepEqual([model, max_tokens], ["small-mini", 100]);
    assert.deepEqual(
      sent.map(({ content }) => content),
      ["Answer in one word.", "Name a cold colour"],
    );
    await app.reload();
    await field(app, "Reply").waitFor();
    await app.auditInLongRun("a model's reply");
    await field(app, "Reply").fill("Indigo");
    await button(request(app), "Send reply").click();
    await outcome(app)
      .having(/Indigo/)
      .waitFor();
    assert.doesNotMatch(await outcome(app).text(), /Teal/);
  },
  everything,
);

windowTest(
  "with no provider, a request is denied or answered by hand",
  async (app) => {
    await trigger(app);
    await app.press("Escape");
    await outcome(app)
      .having(/denied/)
      .waitFor();

    await button(app.page, "Run").click();
    await button(request(app), "Write the reply myself").click();
    await field(app, "Reply").fill("Ochre");
    await button(request(app), "Back to the request").click();
    await button(request(app), "Write the reply myself").click();
    await button(request(app), "Send reply").click();
    await outcome(app).having(/Ochre/).waitFor();
  },
  { prepare: everything },
);

chatTest(
  "the token limit is lowered and raised again, but never past the server's own",
  async (app, provider) => {
    async function generateWith(limit) {
      await field(app, "Token limit").fill(limit);
      await button(request(app), "Generate").click();
    }
    provider.script.push(["Te"], ["Teal"]);
    await trigger(app);
    await generateWith("5");
    await button(request(app), "Back to the request").click();
    await generateWith("101");
    await request(app)
      .byRole("alert")
      .having(/from 1 to 100/)
      .waitFor();
    await generateWith("100");
    assert.equal(await field(app, "Reply").value(), "Teal");
    assert.deepEqual(
      provider.requests.map(({ max_tokens }) => max_tokens),
      [5, 100],
    );
  },
  everything,
);

chatTest(
  "a request's image and tools are shown, a removed tool is not offered, and the model's call goes back",
  async (app, provider) => {
    const asking = dialog(app, "sampler wants to use your model");
    await runTool(app, "ask");
    await until("the picture", () => asking.byCss("img").evaluate((image) => image.naturalWidth === 96));
    await asking.byText("\\u{200b}").waitFor();
    await app.audit("a request for a model");
    await button(asking, "Remove book_trip").click();
    provider.script.push({ status: 401, message: "Incorrect API key" }, [call("weather", { place: "Lisbon" })]);
    await button(asking, "Generate").click();
    await asking
      .byRole("alert")
      .having(/Incorrect API key/)
      .waitFor();
    await button(asking, "Generate").click();
    await asking
      .byRole("region", "Reply")
      .having(/Lisbon/)
      .waitFor();
    assert.deepEqual(
      provider.requests[1].tools.map((tool) => tool.function.name),
      ["weather"],
    );
    assert.match(JSON.stringify(provider.heard), /data:image\/png;base64/);
    await button(asking, "Send reply").click();
    await outcome(app)
      .having(/toolUse.*tool_use.*weather.*Lisbon/s)
      .waitFor();
  },
  withServer("sampler", join(REPOSITORY, "tests/window/sampler.mjs")).prepare,
);
