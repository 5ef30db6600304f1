// The result of a tool call.

export { ResultView } from "./ResultView";
