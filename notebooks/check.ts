// Type-checks notebooks, which their kernel does not do. Each one's cells are read as a module that lies beside it.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import ts from "typescript";

interface Notebook {
  cells: { cell_type: string; source: string | string[] }[];
}

function codeOf(path: string): string {
  const { cells } = JSON.parse(readFileSync(path, "utf8")) as Notebook;
  return cells
    .flatMap(({ cell_type, source }) => (cell_type === "code" ? [[source].flat().join("")] : []))
    .join("\n");
}

const modules = new Map(process.argv.slice(2).map((path) => [`${resolve(path)}.ts`, codeOf(path)]));
const options: ts.CompilerOptions = {
  strict: true,
  noEmit: true,
  skipLibCheck: true,
  allowImportingTsExtensions: true,
  target: ts.ScriptTarget.ES2023,
  module: ts.ModuleKind.NodeNext,
  types: ["node"],
};
const host = ts.createCompilerHost(options);
host.readFile = (path) => modules.get(resolve(path)) ?? ts.sys.readFile(path);
const errors = ts.getPreEmitDiagnostics(ts.createProgram([...modules.keys()], options, host));
process.stderr.write(ts.formatDiagnostics(errors, host));
process.exitCode = errors.length > 0 ? 1 : 0;
