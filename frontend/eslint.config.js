import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

/** The editor's folders, lowest first. None imports one that comes after it. */
const EDITOR_LAYERS =
  "mask document workbench saving labelling tools canvas navigation sequence session input ui".split(" ");

export default defineConfig(
  { ignores: ["src/api/schema.d.ts"] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    plugins: { "react-hooks": reactHooks },
    rules: {
      "react-hooks/rules-of-hooks": "error",
      "react-hooks/exhaustive-deps": "error",
      eqeqeq: ["error", "smart"],
    },
  },
  EDITOR_LAYERS.slice(0, -1).map((layer, place) => ({
    files: [`src/editor/${layer}/**`],
    rules: {
      "no-restricted-imports": [
        "error",
        { patterns: [{ regex: `^\\.\\./(${EDITOR_LAYERS.slice(place + 1).join("|")})\\b` }] },
      ],
    },
  })),
);
