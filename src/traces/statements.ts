import { createRequire } from "node:module";
import { Language, type Node, Parser, type Tree } from "web-tree-sitter";
import { type Head, headsOf } from "./heads.js";
import { lexemesOf, logicalLines } from "./logical-lines.js";
import type { Span } from "./span.js";

/** One logical line of Python. */
export interface Statement extends Span {
  /** `inert` parses but does nothing, as a program's output or a line of prose may: `42`, `Area: 6`, `[1, 2]`. */
  kind: "active" | "inert" | "broken";
  heads: Head[];
}

const KEYWORDS = new Set(
  (
    "and as assert async await break class continue def del elif else except finally for from global if " +
    "import in is lambda nonlocal not or pass raise return try while with yield"
  ).split(" "),
);

/** What a clause needs before and after it to be a whole program. */
const SURROUNDINGS: [clause: RegExp, before: string, after: string][] = [
  [/^(elif|else)\b/, "if _: pass\n", ""],
  [/^(except|finally)\b/, "try: pass\n", ""],
  [/^try\b/, "", "\nfinally: pass"],
  [/^match\b[^]*:$/, "", "\n case _: pass"],
  [/^case\b(?!\s*[=.:,])[^]*:/, "match _:\n ", ""],
  [/^@/, "", "\ndef _(): pass"],
];

const LONG_LINE = 1000;

// The WebAssembly build: the native one needs a newer libstdc++ than Debian 12 and most clusters have.
await Parser.init();
const grammar = createRequire(import.meta.url).resolve("tree-sitter-python/tree-sitter-python.wasm");
const parser = new Parser().setLanguage(await Language.load(grammar));

export function isKeyword(word: string): boolean {
  return KEYWORDS.has(word);
}

/**
 * Each logical line is parsed alone and counts only if it has no error. So no label comes from tree-sitter's
 * error recovery, which reads the inside of an unclosed string as code, and one bad line costs only itself.
 */
export function* statementsOf(code: string): Generator<Statement> {
  for (const line of logicalLines(code)) {
    yield parseLine(code.slice(line.start, line.end), line);
  }
}

function parseLine(text: string, line: Span): Statement {
  const [, before, after] = SURROUNDINGS.find(([clause]) => clause.test(text)) ?? [undefined, "", ""];
  const needsBody = text.endsWith(":") && !after.includes("case");
  const program = `${before}${text}${needsBody ? " pass" : ""}${after}\n`;
  const tree = hasWordsInARow(text) ? null : parse(program);
  try {
    return statementOf(tree?.rootNode, line, line.start - before.length);
  } finally {
    tree?.delete();
  }
}

/** `shift` moves a position in the parsed program to its place in the code. */
function statementOf(root: Node | undefined, line: Span, shift: number): Statement {
  if (!root || root.hasError || isLenient(root)) {
    return { ...line, kind: "broken", heads: [] };
  }
  const heads = headsOf(root)
    .map((head) => ({ ...head, start: head.start + shift, end: head.end + shift }))
    .filter((head) => head.start >= line.start && head.end <= line.end);
  const isActive = heads.some(({ category }) => category === "control_flow" || category === "data_flow");
  return { ...line, kind: isActive || root.namedChildren.some(isCommand) ? "active" : "inert", heads };
}

/** Python never has three names in a row, and tree-sitter takes quadratic time over a long run of them. */
function hasWordsInARow(line: string): boolean {
  const isName = lexemesOf(line).map(({ text }) => /^[\p{L}\p{N}_]/u.test(text) && !isKeyword(text));
  return isName.some((first, index) => first && isName[index + 1] && isName[index + 2]);
}

function parse(program: string): Tree | null {
  parser.reset();
  // Recovery from errors takes quadratic time, so stop at the first. Only the log tells of it at once, and that is slow.
  let isRecovering = false;
  const watch = (message: string): void => {
    isRecovering ||= message.startsWith("resume version");
  };
  parser.setLogger(program.length > LONG_LINE ? watch : null);
  return parser.parse(program, null, { progressCallback: ({ hasError }) => hasError || isRecovering });
}

/** The grammar accepts Python 2's statements, and a keyword as a name where no keyword could stand. */
function isLenient(root: Node): boolean {
  return root
    .descendantsOfType(["identifier", "print_statement", "exec_statement"])
    .some((node) => node.type !== "identifier" || isKeyword(node.text));
}

/** A call, an import or a definition; not `2*sqrt(3)`, which is how SymPy prints a result. */
function isCommand(statement: Node): boolean {
  return statement.type !== "expression_statement" || statement.firstNamedChild?.type === "call";
}
