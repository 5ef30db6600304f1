// A local server of a working day. It passes each message to the benchmark, which answers for every server.

import { createInterface } from "node:readline";

for await (const line of createInterface(process.stdin)) {
  const reply = await (await fetch(process.argv[2], { method: "POST", body: line })).text();
  if (reply) console.log(reply);
}
