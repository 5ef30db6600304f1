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

/** @typedef {number | number[]} Figure One reading, or a sample from each round. */

/** From the 10th to the 90th percentile of the rounds' own ratios. @param {Figure} ours @param {Figure} theirs */
function spread(ours, theirs) {
  if (!Array.isArray(ours) || !Array.isArray(theirs)) return "";
  const ratios = ours.map((sample, round) => sample / theirs[round]);
  return ` (${quantile(ratios, 0.1).toFixed(3)} to ${quantile(ratios, 0.9).toFixed(3)})`;
}

/** The samples of `inTurns`, each less the other's from its round. @param {number[]} samples @param {number[]} others */
export const less = (samples, others) => samples.map((sample, round) => sample - others[round]);

/**
 * A figure beside another. Samples are given as their median, and their ratio with its spread.
 * @param {string} work @param {string} unit @param {Figure} ours @param {[string, Figure]} other
 * @param {number} [most] The highest ratio that meets the target, if there is one.
 * @returns {Row}
 */
export function compared(work, unit, ours, [name, theirs], most) {
  const [own, other] = [ours, theirs].map((figure) => median([figure].flat()));
  return {
    work,
    ours: `${rounded(own)} ${unit}`,
    theirs: `${name}: ${rounded(other)} ${unit}`,
    ratio: (own / other).toFixed(3) + spread(ours, theirs),
    target: most === undefined ? "" : `At most ${most}`,
    isMet: most === undefined || own / other <= most,
  };
}

/** The part of a row that holds a figure to a limit. @param {number} limit @param {string} unit @param {number} ours */
export const under = (limit, unit, ours) => ({ target: `Under ${limit} ${unit}`, isMet: ours < limit });

/** @param {string} work @param {string} unit @param {number} ours @param {number} [limit] @returns {Row} */
export function alone(work, unit, ours, limit) {
  const verdict = limit === undefined ? { target: "", isMet: true } : under(limit, unit, ours);
  return { work, ours: `${rounded(ours)} ${unit}`, theirs: "", ratio: "", ...verdict };
}

export const HEADING = "| Work | Wicket | Beside | Ratio (spread) | Target |\n|---|---|---|---|---|";

/** @param {Row} row */
export const markdown = ({ work, ours, theirs, ratio, target, isMet }) =>
  `| ${[work, ours, theirs, ratio, isMet ? target : `${target}: **missed**`].join(" | ")} |`;
