// Formats a number of tokens for the chat.

/** Abbreviates a count, as in "4.1k". */
export function formatTokens(count: number): string {
  return count.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 }).replace("K", "k");
}
