// The guide's `claude`: the real Claude Code with the reader's arguments, on a model that plays the guide's tasks.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { AGENTS } from "../agents/agents.mjs";
import { startModel } from "../agents/model.mjs";

const CLAUDE = join(import.meta.dirname, `node_modules/@anthropic-ai/claude-code-linux-${process.arch}/claude`);

const TEST = `import assert from "node:assert";
import { subtotal } from "./cart.js";

assert.equal(subtotal([{ price: 4, quantity: 3 }]), 12);
`;

const onFile = (tool, name, rest) => ({ server: "files", tool, args: { path: join(process.cwd(), name), ...rest } });
const read = (name) => onFile("read_text_file", name);
const edit = (name, oldText, newText) => onFile("edit_file", name, { edits: [{ oldText, newText }] });
const write = (name, content) => onFile("write_file", name, { content });

const TASKS = [
  {
    prompt: /comment/,
    steps: [read("cart.js"), edit("cart.js", "export function", "// Adds up the items in a cart.\nexport function")],
    answer: "I added a comment above subtotal() in cart.js.",
  },
  {
    prompt: /quantities/,
    steps: [
      { server: "files", tool: "list_directory", args: { path: process.cwd() } },
      read("cart.js"),
      edit("cart.js", "item.price;", "item.price * item.quantity;"),
      write("cart.test.js", TEST),
      write("AGENTS.md", "Run `node cart.test.js` after every change.\n"),
    ],
    answer: "subtotal() now counts quantities, and cart.test.js checks that. You declined the note in AGENTS.md.",
  },
];

const args = process.argv.slice(2);
const { steps, answer } = TASKS.find(({ prompt }) => args.some((arg) => prompt.test(arg)));
const { url } = await startModel(async () => steps.shift(), answer);
const { env } = AGENTS.find(({ name }) => name === "claude-code").launch(url);
const claude = spawn(CLAUDE, args, { env: { ...process.env, ...env }, stdio: "inherit" });
const [status] = await once(claude, "exit");
process.exit(status);
