// How the page is bundled and how its unit tests run.

import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  build: {
    target: "safari16.4",
    // The CSP allows no data: fonts.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    // The bundle is read from disk, so its compressed size says nothing.
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
  },
  test: {
    environment: "jsdom",
    // React Aria calls CSS.escape, which jsdom lacks.
    setupFiles: ["css.escape"],
    // Lets Testing Library clean up after each test.
    globals: true,
    testTimeout: 60_000,
  },
});
