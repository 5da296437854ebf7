import { average, difference, type Estimate, shifted } from "../../numerics/estimate.js";
import { FEWEST_UNITS } from "../../numerics/resampling.js";
import { counted } from "../../progress.js";
import { depthOf, innerLayers } from "../checkpoints.js";
import type { Findings } from "../findings.js";
import type { Statistic } from "../geometry-layer.js";
import type { Request } from "../geometry-plan.js";
import type { AnalyzeSettings } from "../options.js";
import { controlledName } from "../probe-controls.js";
import type { ProbePlan } from "../probe-plan.js";
import { scoreOf } from "../probe-rows.js";
import type { Sample } from "../problems.js";
import type { PredictorName, ProbeControl, ProbeMetric } from "../results.js";
import { type Effect, Missing } from "./rule.js";

/** One checkpoint's findings, as one claim reads them. A method throws `Missing` where it has no answer. */
export class Evidence {
  /** What was noticed on the way that a reader should know. */
  readonly caveats = new Set<string>();

  constructor(
    readonly findings: Findings,
    readonly settings: AnalyzeSettings,
  ) {}

  /** The analysed layers among blocks 1 to L − 1, or those of them that are also in `others`. */
  layers(others?: readonly number[]): number[] {
    const { checkpoint } = this.findings;
    const layers = innerLayers(checkpoint).filter((layer) => others?.includes(layer) ?? true);
    if (layers.length === 0) throw new Missing("no layer between the embedding and the last was analysed");
    const blocks = depthOf(checkpoint) - 1;
    if (layers.length < blocks)
      this.caveats.add(`Only ${layers.length} of blocks 1 to ${blocks} were analysed.`);
    return layers;
  }

  /** The first and last thirds of the model's blocks, however few of them were analysed. */
  thirds(): { early: number[]; late: number[] } {
    const depth = depthOf(this.findings.checkpoint);
    const third = Math.max(1, Math.floor((depth - 1) / 3));
    const early = this.layers().filter((layer) => layer <= third);
    const late = this.layers().filter((layer) => layer > third && layer >= depth - third);
    if (early.length === 0 || late.length === 0)
      throw new Missing("it needs a layer from both the first and the last third of the blocks");
    return { early, late };
  }

  /** The mean over `layers` of a statistic's logarithm, or null if one of them has none. */
  logarithm(request: Request, statistic: Statistic, layers: readonly number[]): Estimate | null {
    const estimates = layers.flatMap(
      (layer) => this.findings.results.get(layer)?.measurements[request.index][statistic]?.estimate ?? [],
    );
    return estimates.length === layers.length ? average(estimates) : null;
  }

  /** The mean over the steps that have an estimate. */
  overSteps(steps: readonly { estimate: Estimate | null; samples: readonly Sample[] }[]): Effect {
    const usable = steps.flatMap(({ estimate, samples }) => (estimate ? [{ estimate, samples }] : []));
    const lack = `all rows are the same in some layer, or there are fewer than ${FEWEST_UNITS} distinct ones`;
    if (usable.length === 0) throw new Missing(`at every step, ${lack}`);
    if (usable.length < steps.length) this.caveats.add(`Steps are left out where ${lack}.`);
    const problems = new Set(
      usable.flatMap(({ samples }) => samples.flatMap((sample) => [...sample.problems])),
    );
    return { estimate: average(usable.map(({ estimate }) => estimate)), problems: problems.size };
  }

  /** A bundled probe, or its rerun under a control. */
  probe(name: string, control?: ProbeControl): ProbePlan {
    const { bundled, probes, controlled, untestable, uncontrolled } = this.findings;
    if (!bundled.includes(name)) throw new Missing(`the bundled probe ${name} was left out or replaced`);
    const wanted = control ? controlledName(name, control) : name;
    const plan = [...probes, ...controlled].find(({ setup }) => setup.probe === wanted);
    if (plan && this.hasEnough(plan)) return plan;
    if (plan && plan.setup.problems < this.fewestProblems) {
      const size = counted(plan.setup.problems, "problem");
      throw new Missing(`the probe ${wanted} has ${size}, and needs ${this.fewestProblems}`);
    }
    if (plan) throw new Missing(`the probe ${wanted} needs ${FEWEST_UNITS} different tokens`);
    const failed = [...untestable, ...uncontrolled].find(({ probe }) => probe === name || probe === wanted);
    throw new Missing(
      `the probe ${failed?.probe ?? wanted} was not run, since ${failed?.reason ?? "it is unknown"}`,
    );
  }

  get fewestProblems(): number {
    return Math.max(this.settings.minProblems, FEWEST_UNITS);
  }

  hasEnough({ setup, clusters }: ProbePlan): boolean {
    return setup.problems >= this.fewestProblems && new Set(clusters.of).size >= FEWEST_UNITS;
  }

  /** The mean over `layers`. */
  score(plan: ProbePlan, predictor: PredictorName, metric: ProbeMetric, layers = this.layers()): Estimate {
    const scores = layers.map((layer) => scoreOf(this.findings, plan, layer, predictor, metric));
    if (scores.some(({ converged }) => !converged))
      this.caveats.add(`In some layer, ${predictor} did not converge on ${plan.setup.probe}.`);
    return average(scores.map(({ estimate }) => estimate));
  }

  /** The SVM's accuracy on raw states, less the majority class's. */
  overMajority(name: string): Effect {
    const plan = this.probe(name);
    const estimate = difference(
      this.score(plan, "svm", "accuracy"),
      this.score(plan, "majority", "accuracy"),
    );
    return { estimate, problems: plan.setup.problems };
  }

  /** The z-scored SVM's balanced accuracy under a control, less one over the number of classes. */
  overChance(name: string, control: ProbeControl): Effect {
    const plan = this.probe(name, control);
    const { probe, classes, leftOut, problems } = plan.setup;
    if (leftOut.length > 0) this.caveats.add(`The probe ${probe} leaves out ${leftOut.join(", ")}.`);
    return {
      estimate: shifted(this.score(plan, "svm_z", "balanced_accuracy"), -1 / classes.length),
      problems,
    };
  }
}

/** The problems that any of the probes has. */
export function problemsIn(plans: readonly ProbePlan[]): number {
  return new Set(plans.flatMap(({ clusters }) => [...clusters.of])).size;
}
