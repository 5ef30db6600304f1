// The steps that the tests of the chat and of sampling share.

import { dirname, join } from "node:path";
import { flowTest, windowTest } from "./harness/index.mjs";
import { Provider } from "./provider.mjs";
import { button, EVERYTHING } from "./steps.mjs";

export const chat = (app) => app.page.byRole("region", "Chat");
export const messages = (app) => chat(app).byRole("region", "Messages");
export const box = (app) => chat(app).byRole("textbox", "Message");
export const idle = (app) => button(chat(app), "Send the message").waitFor();

export async function say(app, text) {
  await idle(app);
  await box(app).fill(text);
  await box(app).press("Enter");
}

export const everything = (app) => app.cli("add", "everything", "--", process.execPath, EVERYTHING);

/** Adds the sample server with these to-dos. */
export function todos(...titles) {
  return async (app) => {
    await app.cli("add", "todo", "--", join(dirname(app.binary), "wicket"), "todo-server");
    for (const title of titles) await app.cli("call", "todo", "add_todo", `title=${title}`);
  };
}

/** Gives each test that `declare` declares a scripted provider, which is set up and has the default model. */
const withProvider = (declare) => (name, body, prepare) => {
  const provider = new Provider();
  declare(name, (app) => body(app, provider), {
    async prepare(app) {
      await provider.listen();
      await provider.addTo(app);
      await prepare?.(app);
    },
  });
};

export const chatTest = withProvider(windowTest);
export const chatFlowTest = withProvider(flowTest);
