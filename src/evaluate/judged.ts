export const GRADED_MEASURES = ["text", "code", "text_code"] as const;
export type GradedMeasure = (typeof GRADED_MEASURES)[number];

export const MEASURES = ["ans_acc", ...GRADED_MEASURES] as const;
export type Measure = (typeof MEASURES)[number];

export const MEASURE_TITLES: Record<Measure, string> = {
  ans_acc: "Ans Acc",
  text: "Text",
  code: "Code",
  text_code: "Text–Code",
};

/** `accepted` is the judge's own word on a final answer that the rules reject. */
export type JudgedKey = Measure | "accepted" | `${GradedMeasure}_without_rules`;

/** One judge's scores of one record, from 0 to 1. A score that does not apply is absent; one that failed is null. */
export type Judged = Partial<Record<JudgedKey, number | null>> & {
  /** Why each null is null. */
  missing?: Partial<Record<JudgedKey, string>>;
};
