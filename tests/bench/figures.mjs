// Medians, and the rows of the table that is printed.

/** @typedef {{ work: string, ours: string, theirs: string, ratio: string, target: string, isMet: boolean }} Row */

/** @param {number[]} numbers @param {number} share */
export const quantile = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length * share)];

/** @param {number[]} numbers */
export const median = (numbers) => quantile(numbers, 0.5);

/**
 * Each one's samples. They take turns, so that a change in the machine's load reaches all of them.
 * @template Sample
 * @param {number} rounds @param {(() => Promise<Sample>)[]} measures
 */
export async function inTurns(rounds, measures) {
  const samples = measures.map(() => /** @type {Sample[]} */ ([]));
  for (let round = 0; round < rounds; round++) {
    for (const [index, measure] of measures.entries()) samples[index].push(await measure());
  }
  return samples;
}

/** In milliseconds. @param {() => Promise<unknown>} work */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** @param {number} number */
const rounded = (number) =>
  number.toLocaleString("en", number < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });

/**
 * A figure beside another.
 * @param {string} work @param {string} unit @param {number} ours @param {[string, number]} other
 * @param {number} [most] The highest ratio that meets the target, if there is one.
 * @returns {Row}
 */
export function compared(work, unit, ours, [name, theirs], most) {
  return {
    work,
    ours: `${rounded(ours)} ${unit}`,
    theirs: `${name}: ${rounded(theirs)} ${unit}`,
    ratio: (ours / theirs).toFixed(3),
    target: most === undefined ? "" : `At most ${most}`,
    isMet: most === undefined || ours / theirs <= most,
  };
}

/** The part of a row that holds a figure to a limit. @param {number} limit @param {string} unit @param {number} ours */
export const under = (limit, unit, ours) => ({ target: `Under ${limit} ${unit}`, isMet: ours < limit });

/** @param {string} work @param {string} unit @param {number} ours @param {number} [limit] @returns {Row} */
export function alone(work, unit, ours, limit) {
  const verdict = limit === undefined ? { target: "", isMet: true } : under(limit, unit, ours);
  return { work, ours: `${rounded(ours)} ${unit}`, theirs: "", ratio: "", ...verdict };
}

export const HEADING = "| Work | Wicket | Beside | Ratio | Target |\n|---|---|---|---|---|";

/** @param {Row} row */
export const markdown = ({ work, ours, theirs, ratio, target, isMet }) =>
  `| ${[work, ours, theirs, ratio, isMet ? target : `${target}: **missed**`].join(" | ")} |`;
