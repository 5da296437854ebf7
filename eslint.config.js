import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

/** Data flows one way: the folders under src/ that each folder may import. See docs/architecture.md. */
const mayImport = {
  traces: ["formats"],
  checkpoint: ["formats"],
  formats: [],
  graph: [],
  vision: ["checkpoint", "formats"],
  architectures: ["checkpoint", "formats", "graph", "vision"],
  runner: ["architectures", "checkpoint", "formats", "graph", "numerics", "traces", "vision"],
  store: ["formats", "traces"],
  numerics: ["graph"],
  samples: ["numerics"],
  extract: [
    "architectures",
    "checkpoint",
    "formats",
    "numerics",
    "runner",
    "sandbox",
    "store",
    "traces",
    "vision",
  ],
  solve: ["architectures", "checkpoint", "formats", "numerics", "runner", "sandbox", "traces", "vision"],
  sandbox: ["formats", "numerics", "traces"],
  judge: ["formats", "sandbox", "solve", "traces"],
  evaluate: ["formats", "judge", "numerics", "report", "sandbox", "traces", "vision"],
  dataset: ["evaluate", "formats", "judge", "numerics", "sandbox", "solve", "traces", "vision"],
  train: [
    "architectures",
    "checkpoint",
    "dataset",
    "formats",
    "judge",
    "machine",
    "runner",
    "sandbox",
    "solve",
    "traces",
    "vision",
  ],
  analysis: ["formats", "graph", "numerics", "store"],
  report: ["analysis", "formats", "numerics", "store", "vision"],
  browser: ["analysis", "formats", "report"],
  machine: ["checkpoint", "runner", "sandbox"],
  study: [
    "analysis",
    "architectures",
    "checkpoint",
    "evaluate",
    "extract",
    "formats",
    "judge",
    "machine",
    "report",
    "runner",
    "samples",
    "sandbox",
    "solve",
    "store",
    "traces",
    "train",
  ],
  cli: ["dataset", "evaluate", "extract", "machine", "sandbox", "solve", "store", "study", "train"],
};

const directions = Object.entries(mayImport).map(([folder, allowed]) => {
  const barred = Object.keys(mayImport).filter((other) => other !== folder && !allowed.includes(other));
  const pattern = {
    regex: `^(\\.\\./)+(${barred.join("|")})/`,
    message: `src/${folder} may import only: ${allowed.join(", ") || "the files directly in src"}.`,
  };
  return {
    files: [`src/${folder}/**`],
    rules: { "no-restricted-imports": ["error", { patterns: [pattern] }] },
  };
});

export default defineConfig(
  { ignores: ["dist", "outputs", ".venv", ".cache"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ["src/**"],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  directions,
);
