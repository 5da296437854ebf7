import { difference, type Estimate, shifted } from "../../numerics/estimate.js";
import { type GroupPlan, isClaimed } from "../geometry-plan.js";
import type { Evidence } from "./evidence.js";
import { type ClaimRule, type Effect, Missing } from "./rule.js";

type Distance = "distance" | "relativeDistance";

export const depth: ClaimRule = {
  finding: "Distance within a step grows with depth, and is smaller for code.",
  paper: [
    {
      name: "distance_rises",
      title: "distance in late layers against early ones",
      unit: "log_ratio",
      measure: (evidence) => rise(evidence, "distance"),
    },
    {
      name: "text_over_code",
      title: "distance of reasoning steps against code steps",
      unit: "log_ratio",
      measure: (evidence) => textOverCode(evidence, "distance"),
    },
  ],
  controls: [
    {
      name: "relative_distance_rises",
      title: "relative distance in late layers against early ones",
      unit: "log_ratio",
      measure: (evidence) => rise(evidence, "relativeDistance"),
    },
    {
      name: "relative_text_over_code",
      title: "relative distance of reasoning steps against code steps",
      unit: "log_ratio",
      measure: (evidence) => textOverCode(evidence, "relativeDistance"),
    },
  ],
};

function claimedGroups({ findings, settings }: Evidence): GroupPlan[] {
  const groups = findings.geometry.groups.filter((group) => isClaimed(group, settings));
  if (groups.length === 0)
    throw new Missing(`no step has markers in ${settings.minProblems} or more problems`);
  return groups;
}

function rise(evidence: Evidence, statistic: Distance): Effect {
  const groups = claimedGroups(evidence);
  const { early, late } = evidence.thirds();
  return evidence.overSteps(
    groups.map(({ spread }) => {
      const [before, after] = [early, late].map((layers) => evidence.logarithm(spread, statistic, layers));
      return { estimate: before && after && difference(after, before), samples: [spread] };
    }),
  );
}

function textOverCode(evidence: Evidence, statistic: Distance): Effect {
  const groups = claimedGroups(evidence);
  const pairs = groups
    .filter(({ site }) => site === "step")
    .flatMap((text) =>
      groups
        .filter(({ site, step }) => site === "step_code" && step === text.step)
        .map((code) => [text, code]),
    );
  if (pairs.length === 0)
    throw new Missing(`no step has both text and code in ${evidence.settings.minProblems} or more problems`);

  const logarithm = ({ spread, problems }: GroupPlan): Estimate | null => {
    const estimate = evidence.logarithm(spread, statistic, evidence.layers());
    // A centroid of n draws is nearer to them by √((n − 1) / n), and steps with code are often the fewer.
    const shrinkage = statistic === "relativeDistance" ? Math.log((problems - 1) / problems) / 2 : 0;
    return estimate && shifted(estimate, -shrinkage);
  };
  return evidence.overSteps(
    pairs.map((pair) => {
      const [text, code] = pair.map(logarithm);
      return { estimate: text && code && difference(text, code), samples: pair.map(({ spread }) => spread) };
    }),
  );
}
