/** What `Spans.notes` can say. */
export const NOTES = {
  brokenCode: "some code does not parse as Python; those statements have no sites",
  openFence: "a code fence is never closed",
  endlessCode: "code is opened again and again and never closed, so some of what follows has no sites",
  brokenJson: "some JSON is malformed or cut off",
  bareCode: "some code has no fence or step_code marker, so it has no step_code site",
  unmarkedCode: "some code has no fence and is read as prose; its # Step comments are not markers",
  inlineMarker: "a step marker in the middle of a line is not counted",
  renumbered: "the step numbers written differ from the count of markers",
} as const;

export type Note = (typeof NOTES)[keyof typeof NOTES];
