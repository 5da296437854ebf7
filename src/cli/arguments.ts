import { InvalidArgumentError } from "commander";

export function integer(text: string): number {
  if (!/^-?\d+$/.test(text.trim())) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

/** "a,b", which may also be given in several parts. */
export function list(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").map((item) => item.trim())];
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** "role=name", which may be repeated. */
export function assignment(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const match = /^([^=]+)=(.+)$/.exec(text);
  if (!match) throw new InvalidArgumentError("It must look like response=output.text.");
  return { ...earlier, [match[1].trim()]: match[2].trim() };
}
