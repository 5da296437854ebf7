import { output, python } from "../support/scripted.js";

/** A Self-Dual response whose words, program and review come to these. */
export const dual = (words: string, program: string, review: string) =>
  `Reasoning:\nThe answer is ${words}.\n\nProgram:\n${python(`print(${program})`)}\n${output(program)}\n\nReview:\nSo \\boxed{${review}}.`;

export const marks = (completeness: number, clarity: number) => JSON.stringify({ completeness, clarity });
