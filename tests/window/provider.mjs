// A model provider on loopback that speaks OpenAI's Chat Completions and says what its test tells it to.

import { once } from "node:events";
import { createServer } from "node:http";

export const MODELS = ["large", "small-mini"];

/** Deltas for a script to yield. A plain string is text. */
export const reasoning = (text) => ({ reasoning_content: text });
let calls = 0;
export const call = (name, input) => ({
  tool_calls: [{ index: ++calls, id: `call_${calls}`, function: { name, arguments: JSON.stringify(input) } }],
});

export class Provider {
  /** The body of each request for an answer. */
  requests = [];
  /** The path of every request. */
  paths = [];
  /** One for each request to come: an iterable of deltas, a function from the request to one, or `{status, message}`. */
  script = [];

  #server = createServer(async (request, response) => {
    this.paths.push(request.url);
    if (request.url === "/v1/models") return response.end(JSON.stringify({ data: MODELS.map((id) => ({ id })) }));
    if (request.url !== "/v1/chat/completions") return response.writeHead(404).end();
    const body = JSON.parse(Buffer.concat(await request.toArray()));
    this.requests.push(body);
    const step = this.script.shift() ?? { status: 400, message: "The script has ended." };
    if (step.status) return response.writeHead(step.status, step.headers).end(JSON.stringify({ error: step }));

    response.writeHead(200, { "content-type": "text/event-stream" });
    const emit = (chunk) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    for await (const delta of typeof step === "function" ? step(body) : step) {
      emit({ choices: [{ delta: typeof delta === "string" ? { content: delta } : delta }] });
    }
    emit({ choices: [{ delta: {}, finish_reason: "stop" }], usage: { prompt_tokens: 1234, completion_tokens: 56 } });
    response.end("data: [DONE]\n\n");
  });

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1").unref(), "listening");
    this.origin = `http://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  /** Sets it up as the provider "scripted", whose first model becomes the default. */
  async addTo(app) {
    await app.cli("provider", "add", "scripted", "--kind", "openai-compatible", "--base-url", `${this.origin}/v1`);
    await app.cli("provider", "models", "scripted");
  }

  /** The messages of the latest request, without the system prompt. */
  get heard() {
    return this.requests.at(-1).messages.filter(({ role }) => role !== "system");
  }
}
