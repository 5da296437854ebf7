import Parser from "tree-sitter";
import Python from "tree-sitter-python";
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

const parser = new Parser();
parser.setLanguage(Python);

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
  const root = hasWordsInARow(text) ? undefined : parse(program);
  if (!root || root.hasError || isLenient(root)) {
    return { ...line, kind: "broken", heads: [] };
  }
  const shift = line.start - before.length;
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

function parse(program: string): Parser.SyntaxNode | undefined {
  parser.reset();
  const tree = parser.parse(program, null, {
    // The binding's default buffer refuses input beyond 32,767 units.
    bufferSize: program.length + 1,
    // Recovery from errors takes quadratic time, so stop at the first. The binding never frees a callback,
    // so a short line goes without.
    progressCallback: program.length > 1000 ? (_, hasError) => hasError : undefined,
  }) as Parser.Tree | undefined;
  return tree?.rootNode;
}

/** The grammar accepts Python 2's statements, and a keyword as a name where no keyword could stand. */
function isLenient(root: Parser.SyntaxNode): boolean {
  return root
    .descendantsOfType(["identifier", "print_statement", "exec_statement"])
    .some((node) => node.type !== "identifier" || isKeyword(node.text));
}

/** A call, an import or a definition; not `2*sqrt(3)`, which is how SymPy prints a result. */
function isCommand(statement: Parser.SyntaxNode): boolean {
  return statement.type !== "expression_statement" || statement.firstNamedChild?.type === "call";
}
