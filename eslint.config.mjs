import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["dist", "**/target"]),
  js.configs.recommended,
  typescript.configs.strict,
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
  { files: ["web/js/**"], rules: { "@typescript-eslint/explicit-function-return-type": "error" } },
);
