// How the rest of the window reaches the chat.

export { attachPrompt, attachResource } from "./composing";
export { openChat } from "./pane";
