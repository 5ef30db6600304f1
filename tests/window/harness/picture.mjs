// Turns part of Xvfb's screen, which it keeps as an XWD file, into a PNG. WebDriver's own screenshots need OpenGL.

import { crc32, deflateSync } from "node:zlib";

const PNG_SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");

/** @param {...number} numbers */
const words = (...numbers) => Buffer.from(Uint32Array.from(numbers).buffer).swap32();

/** @param {string} type @param {Buffer} data */
function chunk(type, data) {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([words(data.length), body, words(crc32(body))]);
}

/** @param {Buffer} xwd @param {{ x: number, y: number, width: number, height: number }} area */
export function pngOf(xwd, { x, y, width, height }) {
  const [headerBytes, screenWidth, screenHeight, rowBytes, colours] = [0, 4, 5, 12, 19].map((field) =>
    xwd.readUInt32BE(field * 4),
  );
  const pixels = xwd.subarray(headerBytes + colours * 12);
  // Each row starts with its filter, none. What lies off the screen stays black.
  const rows = Buffer.alloc((1 + width * 3) * height);
  for (let row = Math.max(0, -y); row < Math.min(height, screenHeight - y); row++) {
    for (let column = Math.max(0, -x); column < Math.min(width, screenWidth - x); column++) {
      const from = (y + row) * rowBytes + (x + column) * 4;
      const to = row * (1 + width * 3) + 1 + column * 3;
      for (let colour = 0; colour < 3; colour++) rows[to + colour] = pixels[from + 2 - colour];
    }
  }
  const header = Buffer.concat([words(width, height), Buffer.from([8, 2, 0, 0, 0])]);
  const chunks = [chunk("IHDR", header), chunk("IDAT", deflateSync(rows)), chunk("IEND", Buffer.alloc(0))];
  return Buffer.concat([PNG_SIGNATURE, ...chunks]);
}
