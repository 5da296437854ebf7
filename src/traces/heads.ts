import type { Node } from "web-tree-sitter";
import type { CodeToken } from "./span.js";

/** A code token before its step is known. */
export type Head = Omit<CodeToken, "step">;

const CONTROL =
  "for while break continue if elif else match case return yield try except finally raise with".split(" ");
const FLOWS = ["assignment", "augmented_assignment", "named_expression"];
const STRUCTURES = new Map([
  ["list", "list"],
  ["tuple", "tuple"],
  ["dictionary", "dict"],
  ["set", "set"],
  ["list_comprehension", "list_comprehension"],
  ["dictionary_comprehension", "dict_comprehension"],
  ["set_comprehension", "set_comprehension"],
]);

/** The labelled heads in a tree that has no errors, in order. */
export function headsOf(root: Node): Head[] {
  return root
    .descendantsOfType([...CONTROL, ...FLOWS, ...STRUCTURES.keys(), "call"])
    .flatMap((node) => headOf(node) ?? [])
    .sort((a, b) => a.start - b.start);
}

function headOf(node: Node): Head | undefined {
  const { type, startIndex: start } = node;
  const structure = STRUCTURES.get(type);
  if (structure !== undefined) {
    return { start, end: start + 1, category: "data_structure", label: structure };
  }
  if (type === "call") {
    return calleeOf(node);
  }
  if (FLOWS.includes(type)) {
    return operatorOf(node);
  }
  // `yield` names both an expression and its keyword.
  return node.isNamed ? undefined : { start, end: node.endIndex, category: "control_flow", label: type };
}

/** `np.array` whole; `.plot` for a method of a computed value, as in `axes[0].plot`; nothing for `fs[0]()`. */
function calleeOf(call: Node): Head | undefined {
  const names: Node[] = [];
  let node = call.childForFieldName("function");
  while (node?.type === "attribute") {
    names.push(...node.childrenForFieldName("attribute"));
    node = node.childForFieldName("object");
  }
  // The grammar can bind the star of `*f(x)` to `f`.
  const base = node?.type === "list_splat" ? node.firstNamedChild : node;
  const path = base?.type === "identifier" ? [base, ...names.toReversed()] : names.slice(0, 1);
  if (path.length === 0) {
    return undefined;
  }
  return {
    start: path[0].startIndex,
    end: path[path.length - 1].endIndex,
    category: "function_call",
    label: (path[0] === base ? "" : ".") + path.map((name) => name.text).join("."),
  };
}

function operatorOf(node: Node): Head | undefined {
  const isWalrus = node.type === "named_expression";
  const operator = node.children.find((child) => !child.isNamed && child.type.endsWith("="));
  // `x: int` assigns nothing, and in f"{x:=5}" the sign is a format.
  if (!operator || (isWalrus && node.parent?.type === "interpolation")) {
    return undefined;
  }
  const label = isWalrus ? "walrus" : node.type;
  return { start: operator.startIndex, end: operator.endIndex, category: "data_flow", label };
}
