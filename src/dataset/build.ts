import { join, resolve } from "node:path";
import { InputError } from "../errors.js";
import { untilFault } from "../faults.js";
import { alone } from "../formats/alone.js";
import { validate } from "../formats/schema.js";
import { checkOutputs, claimFiles, jsonText, writeOutputs } from "../formats/writing.js";
import { CACHE_FILE, openCache } from "../judge/cache.js";
import { Judge } from "../judge/judge.js";
import { readJudges } from "../judge/options.js";
import { groupBy } from "../numerics/sampling.js";
import { counted, type Progress, silent } from "../progress.js";
import { checkEndpoint, openModel } from "../solve/open-model.js";
import { openInterpreter } from "../solve/interpreter.js";
import type { LanguageModel } from "../solve/model.js";
import { generateFieldsSchema, generateOptionsSchema, type GenerateSettings } from "../solve/options.js";
import { planTasks } from "../solve/tasks.js";
import { geoMathCode } from "./geomathcode.js";
import { Ledger } from "./ledger.js";
import { type Outcome, tryProblem } from "./loop.js";
import {
  type BuildDatasetOptions,
  buildDatasetOptionsSchema,
  type BuildSettings,
  type RecipeName,
} from "./options.js";
import { hasDiagram, type Problem, readProblems } from "./problems.js";
import type { Recipe, Status } from "./recipe.js";
import { selfDual } from "./self-dual.js";
import { OUTCOMES_FILE, setFile, setFiles } from "./sets.js";
import { readSides, SIDES_FILE } from "./sides.js";
import { type BuildSummary, countsOf, describeCounts, describeReasons } from "./summary.js";

export interface DatasetBuild {
  /** The path of each set, by its name: `train`, `test` and `surplus`, or `sft` and `rl`. */
  sets: Record<string, string>;
  summary: BuildSummary;
  /** The calls that this run made, to the generator and to the judge. */
  newCalls: number;
  newJudgeCalls: number;
}

const DEFINITIONS: Record<RecipeName, Recipe> = { geomathcode: geoMathCode, "self-dual": selfDual };
const LEDGER_FILE = "calls.jsonl";
const SUMMARY_FILE = "summary.json";

/** Has a model solve problems, keeps the solutions that pass a recipe's checks, and divides them; or finishes doing so. */
export async function buildDataset(
  options: BuildDatasetOptions,
  progress: Progress = silent,
): Promise<DatasetBuild> {
  const settings = validate(buildDatasetOptionsSchema, options, "dataset build");
  const generating = generatorSettings(settings);
  return alone(settings.out, "dataset build", async () => {
    const problems = await readProblems(settings);
    const [judging] = await readJudges([settings.judge]);
    await checkOut(settings);
    await claimFiles(settings.out, [LEDGER_FILE, CACHE_FILE]);
    const judge = new Judge(judging, await openCache(join(settings.out, CACHE_FILE)));
    let model: LanguageModel | undefined;
    try {
      model = await openModel(generating, progress);
      return await build(problems, { settings, generating, model, judge, progress });
    } finally {
      await Promise.all([model?.close(), judge.close()]);
    }
  });
}

interface Run {
  settings: BuildSettings;
  generating: GenerateSettings;
  model: LanguageModel;
  judge: Judge;
  progress: Progress;
}

/** By recipe, so that one's sets are never left beside the other's summary. */
const commandOf = ({ recipe }: BuildSettings): string => `dataset build --recipe ${recipe}`;

async function checkOut(settings: BuildSettings): Promise<void> {
  const { data, out, recipe } = settings;
  const names = [SUMMARY_FILE, OUTCOMES_FILE, SIDES_FILE, ...DEFINITIONS[recipe].sets.map(setFile)];
  const own = data.find((file) => names.some((name) => resolve(file) === resolve(out, name)));
  if (own !== undefined)
    throw new InputError(
      `This build would replace its own input, ${own}, and the other sets there. Choose another --out.`,
    );
  await checkOutputs(out, names, commandOf(settings));
}

/** Each round is a sample, with a seed of its own. */
function generatorSettings(settings: BuildSettings): GenerateSettings {
  const shared = Object.entries(settings).filter(([key]) => key in generateFieldsSchema.shape);
  const { method } = DEFINITIONS[settings.recipe];
  const own = { data: settings.data[0], out: LEDGER_FILE, method, samples: settings.rounds };
  return validate(generateOptionsSchema, { ...Object.fromEntries(shared), ...own }, "dataset build");
}

async function build(problems: Problem[], run: Run): Promise<DatasetBuild> {
  const { settings, model, judge, progress } = run;
  const { out } = settings;
  const recipe = DEFINITIONS[settings.recipe];
  const outcomes = new Map(problems.map((problem) => [problem, outcomeBeforeTrying(problem, model)]));
  const problemsThatAre = (...statuses: Status[]): Problem[] =>
    [...outcomes].flatMap(([problem, { status }]) => (statuses.includes(status) ? [problem] : []));
  const refusal = (what: string): InputError =>
    new InputError(
      [`No problem in ${settings.data.join(", ")} ${what}.`, ...describeReasons(outcomes)].join(" "),
    );
  if (problemsThatAre("untried").length === 0) throw refusal("can be used");

  const ledger = await Ledger.open(join(out, LEDGER_FILE), model);
  checkEndpoint(out, ledger.endpoints, model, settings.endpointMoved);
  await tryAll(recipe.choose(problemsThatAre("untried"), settings), run, ledger, outcomes);
  if (problemsThatAre("kept", "rejected").length === 0) throw refusal("was decided");

  const division = recipe.divide(problemsThatAre, settings, await readSides(out));
  const names = { recipe: settings.recipe, model: model.name, judge: judge.settings.name };
  const summary = { ...names, ...countsOf([...outcomes.values()], recipe, division) };
  const files = {
    // First, so that no kill leaves a set whose sides are not on record.
    ...(division.sides && { [SIDES_FILE]: jsonText(division.sides) }),
    ...(await setFiles(division, outcomes, model.name)),
    [SUMMARY_FILE]: jsonText(summary),
  };
  await writeOutputs(out, files, commandOf(settings));

  const { newCalls } = ledger;
  for (const note of [...describeReasons(outcomes), ...describeCounts(summary), ...division.notes])
    progress.note(note);
  if (summary.statuses.undecided > 0)
    progress.note("Undecided problems are in no set. Run the command again to settle them.");
  progress.note(`${counted(newCalls, "new call")} to ${model.name}, and ${judge.usage.calls} to the judge.`);
  const sets = Object.fromEntries(recipe.sets.map((name) => [name, join(out, setFile(name))]));
  return { sets, summary, newCalls, newJudgeCalls: judge.usage.calls };
}

function outcomeBeforeTrying(problem: Problem, { sees }: LanguageModel): Outcome {
  // A right answer without the diagram is a guess, and its reasoning made up.
  const reason =
    problem.skipped ?? (hasDiagram(problem) && !sees ? "the model cannot see its diagram" : undefined);
  return reason === undefined
    ? { status: "untried", reason: "it is not in the pool", rounds: [] }
    : { status: "skipped", reason, rounds: [] };
}

async function tryAll(
  problems: Problem[],
  { settings, generating, model, judge, progress }: Run,
  ledger: Ledger,
  outcomes: Map<Problem, Outcome>,
): Promise<void> {
  const tasks = await planTasks(
    problems.map(({ trace }) => trace),
    model,
    generating,
  );
  const rounds = groupBy(tasks, ({ trace }) => trace);
  // A checkpoint is loaded only if some call is not in the ledger.
  let prepared: Promise<void> | undefined;
  const complete: LanguageModel["complete"] = async (request) => {
    await (prepared ??= model.prepare(tasks.flatMap((task) => (task.sample === 1 ? [task.request] : []))));
    return model.complete(request);
  };
  // Before the first call, so that a machine that cannot run code costs nothing.
  const interpreter = settings.tool ? await openInterpreter(settings.codeTimeout, progress) : undefined;
  const workshop = {
    recipe: DEFINITIONS[settings.recipe],
    model: { ...model, complete },
    interpreter,
    judge,
    ledger,
  };
  const advance = progress.task("Building", problems.length, "problems");
  await untilFault(problems, model.concurrency, async (problem, check) => {
    outcomes.set(problem, await tryProblem(rounds.get(problem.trace) ?? [], workshop, check));
    advance(1);
  }).finally(() => interpreter?.close());
}
