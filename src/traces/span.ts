/** Part of a response, in UTF-16 units as `String.slice` counts them. */
export interface Span {
  start: number;
  end: number;
}

/** A site's span ends with the character whose token is kept. */
export interface Marker extends Span {
  site: "step" | "step_code";
  /** From 1; 0 for code that comes before the first step marker. */
  step: number;
  /** Where the whole marker begins, decoration included: `--anchor before` takes the token before this. */
  opening: number;
}

export type Category = "control_flow" | "function_call" | "data_flow" | "data_structure";

/** The head of a syntax node: its keyword, callee, operator or opening bracket. */
export interface CodeToken extends Span {
  step: number;
  category: Category;
  label: string;
}

/** A stretch of prose or of Python, free of markers, fences and program output. */
export interface Passage extends Span {
  kind: "text" | "code";
  /** The step that it lies in; 0 before the first. */
  step: number;
}

/** A block of Python, whether or not it parses. */
export interface CodeBlock extends Span {
  step: number;
  /** The program by itself: unescaped, and without the indentation of its fence. */
  source: string;
}

export interface Spans {
  markers: Marker[];
  codeTokens: CodeToken[];
  passages: Passage[];
  blocks: CodeBlock[];
  /** What the user should hear of, such as code that does not parse. Fixed phrases, so that they can be counted. */
  notes: string[];
}
