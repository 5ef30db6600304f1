// Exports the card that shows a tool's result.

export { useOpened } from "../json-view/useOpened";
export { ResultCard, ResultView } from "./ResultView";
