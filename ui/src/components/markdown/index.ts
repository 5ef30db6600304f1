// Markdown from a model or a server.

export { Markdown } from "./Markdown";
