// A scripted model that speaks the APIs of Claude Code, Codex and Gemini CLI, and keeps every request that it gets.

import { createServer } from "node:http";

/**
 * @typedef {object} Step
 * @property {string} server
 * @property {string} tool
 * @property {Record<string, unknown>} args
 *
 * @typedef {object} Dialect
 * @property {(request: any) => { name: string, namespace?: string }[]} tools The tools that a request offers.
 * @property {(request: any) => unknown} lastResult
 * @property {(id: number, tool?: { name: string }, args?: object, text?: string) => object[]} events A call, or with no
 *   tool the text that ends the turn.
 */

/** @type {Record<string, Dialect>} */
const DIALECTS = {
  "/v1/messages": {
    tools: (request) => request.tools ?? [],
    lastResult(request) {
      const result = request.messages.flatMap(({ content }) => content).findLast(({ type }) => type === "tool_result");
      return { content: result.content, isError: result.is_error ?? false };
    },
    events(id, tool, args, text) {
      const usage = { input_tokens: 10, output_tokens: 5 };
      const [block, delta] = tool
        ? [
            { type: "tool_use", id: `toolu_${id}`, name: tool.name, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(args) },
          ]
        : [
            { type: "text", text: "" },
            { type: "text_delta", text },
          ];
      const message = { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted", content: [], usage };
      return [
        { type: "message_start", message },
        { type: "content_block_start", index: 0, content_block: block },
        { type: "content_block_delta", index: 0, delta },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
        { type: "message_stop" },
      ];
    },
  },
  "/v1/responses": {
    tools: (request) =>
      [...(request.tools ?? []), ...request.input.flatMap((item) => item.tools ?? [])].flatMap((tool) =>
        tool.type === "namespace" ? tool.tools.map((inner) => ({ ...inner, namespace: tool.name })) : [tool],
      ),
    lastResult: (request) => request.input.findLast(({ type }) => type === "function_call_output").output,
    events(id, tool, args, text) {
      const call = { type: "function_call", id: `fc_${id}`, call_id: `call_${id}`, arguments: JSON.stringify(args) };
      const item = tool
        ? { ...call, name: tool.name, namespace: tool.namespace }
        : { type: "message", id: `m_${id}`, role: "assistant", content: [{ type: "output_text", text }] };
      const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };
      return [
        { type: "response.created", response: { id: `r_${id}` } },
        { type: "response.output_item.done", output_index: 0, item },
        { type: "response.completed", response: { id: `r_${id}`, usage } },
      ];
    },
  },
  ":streamGenerateContent": {
    tools: (request) => (request.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []),
    lastResult: (request) =>
      request.contents.at(-1).parts.map(({ functionResponse, ...rest }) => functionResponse?.response ?? rest),
    events(_id, tool, args, text) {
      const parts = [tool ? { functionCall: { name: tool.name, args } } : { text }];
      const usageMetadata = { promptTokenCount: 10, totalTokenCount: 15 };
      return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata }];
    },
  },
};

/** Spells a name so that each agent's way of joining a server and a tool gives the same. @param {string} name */
export const plainName = (name) => name.replace(/[_-]+/g, "_").replace(/^mcp_(wicket_)?/, "");

/**
 * Starts the model on a loopback port. `next` is given the last call's result, and returns the next call or nothing.
 * @param {(result: unknown) => Promise<Step | undefined>} next
 * @param {string} [answer] What the model says when it has no further call.
 */
export async function startModel(next, answer = "Done.") {
  /** @type {{ body: any, tools: any[] }[]} */
  const requests = [];
  let hasCalled = false;
  const server = createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    const path = new URL(request.url ?? "", "http://model").pathname;
    const dialect = Object.entries(DIALECTS).find(([end]) => path.endsWith(end))?.[1];
    if (!dialect || request.method !== "POST") return response.end('{"input_tokens":1,"models":[],"data":[]}');
    const body = JSON.parse(text);
    const tools = dialect.tools(body);
    // A request with no tools is one of the agent's own, such as for a title.
    if (tools.length > 0) requests.push({ body, tools });
    response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    const step = tools.length > 0 ? await next(hasCalled ? dialect.lastResult(body) : undefined) : undefined;
    const wanted = step && plainName(`${step.server}_${step.tool}`);
    const offered = tools.find(
      ({ name, namespace }) => plainName([namespace, name].filter(Boolean).join("_")) === wanted,
    );
    hasCalled ||= step !== undefined;
    // The agent answers a call to a tool that it does not have with an error, which the run then reports.
    for (const event of dialect.events(
      requests.length,
      wanted ? (offered ?? { name: wanted }) : undefined,
      step?.args,
      answer,
    )) {
      response.write(`${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(undefined)));
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
