import { groupBy } from "../numerics/sampling.js";
import { counted } from "../progress.js";
import { isFreeForm } from "../traces/generation.js";
import { readAnswer } from "./answer.js";
import type { Judged } from "./judged.js";
import { LONGEST_FORMULA, normalise } from "./notation.js";
import { taggedParts } from "./parts.js";
import { sameAnswer } from "./same-answer.js";
import type { Graded, Score, Unscored } from "./score.js";
import type { FileSummary } from "./summary.js";

const ADVICE: Record<Unscored, string> = {
  "no question or response": "such as a line of settings or totals",
  "skipped by generate": "the model was never asked, or could not be; each record's skipped field says why",
  "no reference answer": "--field answer=NAME names its field",
  "reference is no option": "if the answers are the options' indices, write all of them as letters",
  "program not executed": "run execute, and give its folder as --executed",
};

/** What a reader must know before quoting a file's scores, for the terminal and the report alike. */
export function caveats(file: FileSummary, graded: readonly Graded[]): string[] {
  const own = graded.map(({ score }) => score);
  const unscored = [...groupBy(own, (score) => score.unscored)].flatMap(([reason, cases]) =>
    reason === null ? [] : [`${listed(cases)} unscored: ${reason} (${ADVICE[reason]})`],
  );
  const truncated = own.filter((score) => score.truncated);
  const unanswered = own.filter(({ correct, prediction }) => correct !== null && prediction === null);
  const unrun = unanswered.filter(
    (score) => score.blocks > 0 && score.blocks_ok === null && !score.truncated && isFreeForm(score.method),
  );
  const wrong = own.filter(({ correct, prediction }) => correct === false && prediction !== null);
  const [european, verbal] = [wrong.filter(needsDecimalComma), wrong.filter(wasComparedAsText)];
  const [traces, problems] = [true, "problem"].map(
    (mark) => own.filter(({ synthetic }) => synthetic === mark).length,
  );
  const sentences = [
    traces > 0 && `${counted(traces, "synthetic trace")}, written by a program and not by a model`,
    problems > 0 && `${counted(problems, "response")} to synthetic problems`,
    ...unscored,
    truncated.length > 0 && `${listed(truncated)} cut off by the token limit`,
    unanswered.length > 0 && `${listed(unanswered)} counted as wrong for giving no answer`,
    unrun.length > 0 &&
      `${listed(unrun)} with code that may compute the answer; ${ADVICE["program not executed"]}`,
    file.last_value > 0 &&
      `${counted(file.last_value, "record")} graded on the last value, with no answer marked`,
    european.length > 0 &&
      `${listed(european)} wrong only if the reference has no decimal comma; write 1.250,5 as 1250.5`,
    verbal.length > 0 && `${listed(verbal)} wrong against a reference that could only be compared as text`,
    ...methodCaveats(file, graded),
    ...file.judged.flatMap(({ model_labelled_by: judge }) => judgeCaveats(judge, own)),
  ];
  return sentences.flatMap((sentence) => (sentence === false ? [] : [`${file.name}: ${sentence}.`]));
}

function methodCaveats({ curves }: FileSummary, graded: readonly Graded[]): (string | false)[] {
  const own = graded.map(({ score }) => score);
  const methods = new Set(own.map(({ method }) => method));
  const unrun = own.filter(({ outcome }) => outcome === null);
  const undecided = graded.flatMap(({ response, score }) =>
    response.record.generation?.choice === null ? [score] : [],
  );
  const overturned = own.filter(({ outcome, nl_correct }) => outcome === "CE" && nl_correct === true);
  const isSlanted =
    own.some(({ unscored }) => unscored === "program not executed") &&
    own.some(({ correct }) => correct !== null);
  const { least = 0, most = 0 } = curves?.samples ?? {};
  return [
    methods.size > 1 &&
      `the records come from ${methods.size} methods, whose scores are pooled; --by method parts them`,
    least < most &&
      `problems have from ${least} to ${most} samples; Ans Acc counts every sample, and k stops at ${least}`,
    unrun.length > 0 &&
      `the two paths are not measured, as ${listed(unrun)} had a program that was never run; for self-dual and self-dual-auto, ${ADVICE["program not executed"]}`,
    isSlanted && "Ans Acc is only of the records that need no program run, which are no fair sample",
    overturned.length > 0 &&
      `${listed(overturned)} in CE although both paths were right; SCR leaves CE out, and so does not count these errors`,
    undecided.length > 0 &&
      `${listed(undecided)} in which the model chose neither solution, so CoT's was taken`,
  ];
}

function judgeCaveats(judge: string, scores: readonly Score[]): (string | false)[] {
  const reasonsOf = (score: Score): Judged["missing"] => score.judged?.[judge]?.missing;
  const failed = scores.filter(reasonsOf);
  const byReason = groupBy(
    failed.flatMap((score) => Object.values(reasonsOf(score) ?? {})),
    (reason) => reason,
  );
  const [commonest] = [...byReason].sort(([, a], [, b]) => b.length - a.length).map(([reason]) => reason);
  const undecided = scores.filter((score) => reasonsOf(score)?.ans_acc);
  return [
    failed.length > 0 &&
      `${listed(failed)} with a score missing from ${judge}, mostly as ${commonest}; the next run asks again`,
    undecided.length > 0 &&
      `${judge}'s Ans Acc may be too high, as it leaves out ${listed(undecided)} that the rules reject`,
  ];
}

function needsDecimalComma({ prediction, reference }: Score): boolean {
  if (prediction === null || reference === null) return false;
  const couldBe = /^-?(?:\d+,\d+|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?)$/.test(reference);
  return couldBe && sameAnswer(prediction, reference.replaceAll(".", "").replace(",", "."));
}

function wasComparedAsText({ reference }: Score): boolean {
  if (reference === null) return false;
  const parts = taggedParts(reference);
  return (parts.length > 0 ? parts : [reference]).some(
    (part) => part.length > LONGEST_FORMULA || readAnswer(normalise(part)).kind === "text",
  );
}

function listed(scores: readonly Score[]): string {
  const first = scores.slice(0, 3).map(({ trace }) => trace);
  return `${counted(scores.length, "record")} (${first.join(", ")}${scores.length > 3 ? ", …" : ""})`;
}
