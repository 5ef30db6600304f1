// Files, instructions and summaries in the chat, in the real window with a scripted model.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { box, chat, chatTest, idle, messages, say } from "./chatting.mjs";
import { until } from "./harness/index.mjs";
import { button, dialog } from "./steps.mjs";

const PICTURE = readFileSync(new URL("../../icons/128x128.png", import.meta.url));

/** Does what the window does when files are dragged over the chat. */
function drag(app, phase, ...paths) {
  return app.evaluate(
    (detail) => {
      dispatchEvent(new CustomEvent("wicket-drag", { detail: { ...detail, x: innerWidth - 100 } }));
    },
    { phase, paths },
  );
}

/** Puts data of this type on the desktop's clipboard, and pastes it into the message box. */
async function paste(app, type, data) {
  app.desktop.spawn("xclip", ["-quiet", "-selection", "clipboard", "-t", type]).stdin?.end(data);
  const offered = () => app.desktop.run("xclip", ["-out", "-selection", "clipboard", "-t", "TARGETS"]).catch(() => "");
  await until(`${type} on the clipboard`, async () => (await offered()).includes(type));
  await box(app).press("Control+v");
}

chatTest("files are dropped, picked and pasted, survive a restart, and reach the model", async (app, provider) => {
  const folder = app.desktop.folder("files");
  const [notes, paper, sheet] = ["notes.md", "paper.pdf", "sheet.xlsx"].map((name) => join(folder, name));
  writeFileSync(notes, "The door code is 73915.");
  writeFileSync(paper, "%PDF-1.4\n%%EOF");
  writeFileSync(sheet, "PK\x03\x04\0\0");
  await box(app).fill("What is the code? ");
  await drag(app, "enter", notes, sheet);
  await chat(app).byText("Drop to attach").waitFor();
  await app.screenshot("files over the chat");
  await drag(app, "drop", sheet, notes);
  await chat(app)
    .byRole("alert")
    .having(/sheet\.xlsx cannot be attached/)
    .waitFor();
  await button(chat(app), /^notes\.md/).waitFor();
  await app.audit("a refused file");

  await button(chat(app), "Attach files").click();
  await app.pickFile(paper);
  await button(chat(app), /^paper\.pdf/).waitFor();
  await box(app).paste("Reply to far@away.test please");
  const copied = ["first list.txt", "second.txt"].map((name) => join(folder, name));
  for (const path of copied) writeFileSync(path, "Milk");
  await paste(app, "text/uri-list", copied.map((path) => `${pathToFileURL(path)}\r\n`).join(""));
  await button(chat(app), /^first list\.txt/).waitFor();
  await button(chat(app), "Remove second.txt").click();
  await button(chat(app), "Remove second.txt").waitForGone();
  await paste(app, "image/png", PICTURE);
  await button(chat(app), /^image\.png/).waitFor();

  await app.restart();
  await button(chat(app), /^image\.png/).click();
  await app.page.byRole("img", "image.png").waitFor();
  await app.screenshot("an attached image");
  await app.press("Escape");
  provider.script.push(["It is 73915."]);
  await box(app).press("Enter");
  await messages(app).byText("It is 73915.").waitFor();
  const [text, ...media] = provider.heard[0].content;
  assert.match(text.text, /The door code is 73915\..*What is the code\? Reply to far@away\.test please$/s);
  assert.deepEqual(
    media.map(({ type }) => type),
    ["file", "image_url"],
  );
  await button(chat(app), "Remove notes.md").waitForGone();
  const [{ passages }] = await app.evaluate(async () => {
    const args = JSON.stringify({ chat: 1, before: null, limit: 9 });
    return globalThis.__TAURI_INTERNALS__.invoke("rpc", { command: "chat_messages", args, ticket: "" });
  });
  assert.deepEqual(passages, [{ start: 18, end: 47 }]);
  await app.screenshot("sent files");
});

chatTest("instructions reach the model, and a summary shows where it was made", async (app, provider) => {
  await app.page.byRole("navigation").byText("Settings").click();
  await app.page.byRole("textbox", "Instructions").fill("Be brief.");
  await button(app.page, "Save the instructions").click();
  await app.page.byText("Instructions saved.").waitFor();
  await app.screenshot("instructions in Settings");
  await app.cli("project", "add", app.desktop.folder("trip"));
  await app.page.byRole("navigation", "Projects").byRole("button", "trip").click();
  await button(app.page, "New chat here").waitFor();
  await app.page.byRole("textbox", "Instructions").fill("Prefer trains.");
  await button(app.page, "Save the instructions").click();
  await button(app.page, "New chat here").click();
  await button(chat(app), "Add instructions").click();
  const form = dialog(app, "Instructions for this chat");
  await form.byRole("textbox", "Instructions").fill("Plan for two people.");
  await app.screenshot("a chat's instructions");
  await button(form, "Save").click();
  await form.waitForGone();

  const full = { status: 400, message: "Your input exceeds the context window of this model." };
  provider.script.push(
    ["Start in Porto."],
    full,
    ["The person plans a trip. It starts in **Porto**."],
    ["Then Braga."],
  );
  await say(app, "Plan a week in the north of Portugal, by train, with one day by the sea.");
  await messages(app).byText("Start in Porto.").waitFor();
  await say(app, "And then?");
  await messages(app).byText("Then Braga.").waitFor();
  await idle(app);
  assert.match(provider.requests.at(-1).messages[0].content, /Be brief\..*Prefer trains\..*Plan for two people\.$/s);
  await button(messages(app), "Summarised up to here").click();
  await messages(app)
    .byRole("complementary", "Summary")
    .having(/It starts in Porto/)
    .waitFor();
  await messages(app).byText("Start in Porto.").waitFor();
  await app.audit("a summary");
  await app.screenshot("a summary");
});
