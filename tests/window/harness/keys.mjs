// Turns a chord such as "Control+k" into WebDriver key actions.

/** @type {Record<string, string>} */
const KEYS = {
  Backspace: "\uE003",
  Tab: "\uE004",
  Enter: "\uE006",
  Shift: "\uE008",
  Control: "\uE009",
  Alt: "\uE00A",
  Escape: "\uE00C",
  Space: "\uE00D",
  PageUp: "\uE00E",
  PageDown: "\uE00F",
  End: "\uE010",
  Home: "\uE011",
  ArrowLeft: "\uE012",
  ArrowUp: "\uE013",
  ArrowRight: "\uE014",
  ArrowDown: "\uE015",
  Delete: "\uE017",
  F5: "\uE035",
  F6: "\uE036",
};

/** @param {string} chord */
export function keyActions(chord) {
  const keys = chord.split(/\+(?=.)/).map((key) => {
    if ([...key].length > 1 && !KEYS[key]) throw new Error(`There is no key ${key}. Use one of: ${Object.keys(KEYS)}.`);
    return KEYS[key] ?? key;
  });
  return [
    ...keys.map((value) => ({ type: "keyDown", value })),
    ...keys.toReversed().map((value) => ({ type: "keyUp", value })),
  ];
}
