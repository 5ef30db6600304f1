// Encodes text and bytes as base64, and measures text and base64 in bytes.

const BYTES_PER_CALL = 0x4000;

export const textToBase64 = (text: string): string => bytesToBase64(new TextEncoder().encode(text));

export function bytesToBase64(bytes: Uint8Array): string {
  let binary = "";
  for (let at = 0; at < bytes.length; at += BYTES_PER_CALL) {
    binary += String.fromCharCode(...bytes.subarray(at, at + BYTES_PER_CALL));
  }
  return btoa(binary);
}

export const textBytes = (text: string): number => new TextEncoder().encode(text).length;

export const base64Bytes = (base64: string): number =>
  (base64.length / 4) * 3 - Number(base64.endsWith("=")) - Number(base64.endsWith("=="));
