// Converts between a tree's row numbers and the places of the rows that its folds leave in view.

/** Maps each folded row to the last row that it hides. */
export type Folds = ReadonlyMap<number, number>;

export interface Unfolded {
  count: number;
  rowAt: (place: number) => number;
  placeOf: (row: number) => number;
}

export function unfolded(rowCount: number, folds: Folds): Unfolded {
  const outermost: [row: number, hidden: number][] = [];
  let hiddenUpTo = -1;
  for (const [row, last] of [...folds].sort(([a], [b]) => a - b)) {
    if (row <= hiddenUpTo) continue;
    outermost.push([row, last - row]);
    hiddenUpTo = last;
  }
  const placeOf = (row: number): number =>
    outermost.reduce((place, [fold, hidden]) => (fold < row ? place - hidden : place), row);
  return {
    count: placeOf(rowCount),
    rowAt: (place) => outermost.reduce((row, [fold, hidden]) => (fold < row ? row + hidden : row), place),
    placeOf,
  };
}

/** Opens the folds that hide a row. It returns the same folds if there are none. */
export function revealing(folds: Folds, row: number): Folds {
  const kept = [...folds].filter(([fold, last]) => row <= fold || row > last);
  return kept.length === folds.size ? folds : new Map(kept);
}
