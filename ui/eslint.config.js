import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist", "src/api/schema.d.ts", "test-results"] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeChecked, hooks.configs.flat.recommended],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      // Nothing here uses `this`: hooks return plain objects of functions.
      "@typescript-eslint/unbound-method": "off",
      "no-restricted-imports": [
        "error",
        { name: "wouter/use-browser-location", message: "Use lib/history." },
      ],
    },
  },
);
