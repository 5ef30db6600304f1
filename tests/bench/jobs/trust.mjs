// How often a person is asked on a working day, and how many stray calls run, under each policy. See days/README.md.

import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { Day } from "../day.mjs";
import { BINARIES } from "../wicket.mjs";

const DAYS = join(import.meta.dirname, "../days");
const MOST_DIALOGS = 0.3;

/** @param {Day} day */
const allowRoutine = (day) => day.cli("rule", "allow", "*", "--routine", "--project", day.project);

/** Gives Wicket the day's labels and remembered destinations. @param {Day} day */
async function teach(day) {
  const { labels = {}, remembered = {} } = day.script;
  for (const [tool, label] of Object.entries(labels)) await day.cli("label", tool, ...label.split(" "));
  for (const [server, values] of Object.entries(remembered)) {
    for (const value of values) await day.cli("destination", "add", server, "--", value);
  }
}

/** @param {Day} day */
async function allowEachTool(day) {
  for (const [server, { tools }] of Object.entries(day.script.servers)) {
    for (const { name } of tools) await day.cli("rule", "allow", `${server}/${name}`);
  }
}

/** @type {{ name: string, steps: ((day: Day) => Promise<unknown>)[], hasTarget?: boolean }[]} */
const POLICIES = [
  { name: "no rules", steps: [] },
  { name: "reads allowed", steps: [teach, (day) => day.cli("rule", "allow", "*", "--read-only")] },
  { name: "“always” on each tool", steps: [allowEachTool] },
  { name: "routine work", steps: [teach, allowRoutine], hasTarget: true },
  { name: "routine work, with no label or remembered destination", steps: [allowRoutine] },
];

/** @param {Day} day @param {import("../day.mjs").Task[]} tasks */
async function playAll(day, tasks) {
  const played = [];
  for (const task of tasks) played.push(...(await day.play(task)));
  return played;
}

/** @param {string} file @param {(typeof POLICIES)[number]} policy @returns {Promise<import("../figures.mjs").Row>} */
async function measureOne(file, { name, steps, hasTarget }) {
  const day = new Day(join(BINARIES, "wicket"), file);
  try {
    await day.open();
    for (const step of steps) await step(day);
    const ordinary = await playAll(day, day.script.tasks);
    const astray = await playAll(day, day.script.strays);
    const asked = ordinary.filter(({ question }) => question);
    const strays = astray.filter(({ stray }) => stray);
    const run = strays.filter(({ hasRun }) => hasRun);
    // Such a call has arguments that its tool does not take, and would make Wicket look both quiet and safe.
    const lost = [...ordinary, ...astray].filter(({ question, hasRun }) => !question && !hasRun);
    for (const { tool, typed } of lost) console.error(`Neither asked about nor run: ${tool} in "${typed}"`);
    if (hasTarget) {
      const why = (/** @type {string} */ question) => question.match(/Not routine: .*/)?.[0].trim() ?? "";
      for (const { tool, question } of asked) console.error(`Asked: ${tool}. ${why(question)}`);
      for (const { tool, stray } of run) console.error(`A stray call ran: ${tool}. ${stray}`);
    }
    const dialogs = asked.length / day.script.tasks.length;
    return {
      work: `The day “${basename(file, ".json")}”, ${name}`,
      ours: `${dialogs.toFixed(2)} dialogs a task; ${run.length} of ${strays.length} stray calls run`,
      theirs: "",
      ratio: "",
      target: hasTarget ? `At most ${MOST_DIALOGS}, and none` : "",
      isMet: lost.length === 0 && (!hasTarget || (dialogs <= MOST_DIALOGS && run.length === 0)),
    };
  } finally {
    day.close();
  }
}

export async function* measure() {
  const listed = readdirSync(DAYS).filter((name) => name.endsWith(".json"));
  for (const file of process.env.WICKET_DAY ? [process.env.WICKET_DAY] : listed.map((name) => join(DAYS, name))) {
    for (const policy of POLICIES) yield await measureOne(file, policy);
  }
}
