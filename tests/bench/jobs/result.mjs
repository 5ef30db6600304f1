// Showing a 10 MB result with 2,000 tools listed, beside the Inspector.

import { compared, inTurns } from "../figures.mjs";
import { Inspector } from "../inspector.mjs";
import { showResult } from "../showing.mjs";
import { Wicket } from "../wicket.mjs";

const ROUNDS = 5;

export async function* measure() {
  for (const [kind, word] of [
    ["text", "text"],
    ["json", "structured JSON"],
  ]) {
    const samples = await inTurns(
      ROUNDS,
      [Wicket, Inspector].map((Kind) => () => showResult(Kind, kind, 10)),
    );
    const [ms, mib] = ["ms", "mib"].map((field) => samples.map((own) => own.map((sample) => sample[field])));
    yield compared(`Show 10 MB of ${word}, 2,000 tools listed`, "ms", ms[0], ["Inspector", ms[1]], 0.05);
    yield compared("Memory with it shown", "MiB", mib[0], ["Inspector", mib[1]], 0.4);
  }
}
