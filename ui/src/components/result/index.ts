// Exports the card that shows a tool's result.

export { ResultView } from "./ResultView";
export { useReading } from "./useReading";
