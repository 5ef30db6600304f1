// Narrows a tool list as the person types.

import type { ToolSummary } from "../../api";

/** Every word must occur somewhere. Tools that have them all in their name come first. */
export function filterTools(tools: ToolSummary[], query: string): ToolSummary[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return tools;
  const hasAll = (text: string): boolean => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
  const byName: ToolSummary[] = [];
  const others: ToolSummary[] = [];
  for (const tool of tools) {
    if (hasAll(tool.name)) byName.push(tool);
    else if (hasAll(`${tool.name} ${tool.title ?? ""} ${tool.description}`)) others.push(tool);
  }
  return byName.concat(others);
}
