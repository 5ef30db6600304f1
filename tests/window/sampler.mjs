// A stdio server whose one tool asks for a model with an image and tools, and returns the reply as it arrived.

import { createInterface } from "node:readline";

const PICTURE =
  "iVBORw0KGgoAAAANSUhEUgAAAGAAAAAwAQMAAADU2O2MAAAAA1BMVEUPbmQdh5mPAAAAD0lEQVQoz2NgGAWjgH4AAAJwAAE/MV/OAAAAAElFTkSuQmCC";
const place = { type: "object", properties: { place: { type: "string" } } };
const request = {
  maxTokens: 300,
  messages: [
    {
      role: "user",
      content: [
        { type: "text", text: "What is the weather where this was taken?\u200b" },
        { type: "image", mimeType: "image/png", data: PICTURE },
      ],
    },
  ],
  tools: [
    { name: "weather", description: "Gives the forecast for a place.", inputSchema: place },
    { name: "book_trip", description: "Books a trip to a place.", inputSchema: place },
  ],
};

/** @param {object} message */
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));

let call;

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, result, error } = JSON.parse(line);
  if (method === "initialize") {
    const serverInfo = { name: "sampler", version: "1" };
    send({ id, result: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo } });
  } else if (method === "tools/list") {
    const tool = { name: "ask", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } };
    send({ id, result: { tools: [tool] } });
  } else if (method === "tools/call") {
    call = id;
    send({ id: "sample", method: "sampling/createMessage", params: request });
  } else if (id === "sample") {
    send({ id: call, result: { content: [{ type: "text", text: JSON.stringify(result ?? error) }] } });
  } else if (id !== undefined) {
    send({ id, error: { code: -32601, message: "Method not found" } });
  }
}
