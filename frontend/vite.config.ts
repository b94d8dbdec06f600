import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";

import react from "@vitejs/plugin-react";
import type { Plugin } from "vite";
import { defineConfig } from "vitest/config";

const OUT_DIR = join(import.meta.dirname, "../server/fewmask_server/static");
const DEV_SERVER = "http://127.0.0.1:8000";
const KEEP_OLD_ASSETS_MS = 10 * 60 * 1000;

/** Emptying the folder first would break the pages that a running server has already sent. */
function removeOldAssets(): Plugin {
  return {
    name: "remove-old-assets",
    writeBundle(_options, bundle) {
      for (const name of readdirSync(join(OUT_DIR, "assets"))) {
        const path = join(OUT_DIR, "assets", name);
        const isOld = Date.now() - statSync(path).mtimeMs > KEEP_OLD_ASSETS_MS;
        if (isOld && !(`assets/${name}` in bundle)) rmSync(path);
      }
    },
  };
}

export default defineConfig({
  plugins: [react(), removeOldAssets()],
  build: {
    outDir: OUT_DIR,
    emptyOutDir: false,
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
  },
  server: { proxy: { "/api": { target: DEV_SERVER }, "/predict": { target: DEV_SERVER } } },
  test: { include: ["src/**/*.test.ts"] },
});
