export type { Claim, ClaimId, ClaimPart, Verdict } from "./analysis/claims/claim.js";
export type { AnalyzeOptions } from "./analysis/options.js";
export type { Projection } from "./analysis/projections.js";
export type {
  Analysis,
  Bounds,
  Checkpoint,
  ControlledSetup,
  Controls,
  GeometryMetric,
  GeometryRow,
  PairedMetric,
  PairedRow,
  PredictorName,
  ProbeMetric,
  ProbeRow,
  ProbeSetup,
} from "./analysis/results.js";
export type { SymbolCount, SymbolName, SymbolResults, SymbolScore } from "./analysis/symbols/results.js";
export { buildDataset, type DatasetBuild } from "./dataset/build.js";
export { type DatasetExport, exportDataset, type ExportDatasetOptions } from "./dataset/export.js";
export type { BuildDatasetOptions } from "./dataset/options.js";
export {
  type RewardItem,
  type RewardOptions,
  type RewardServer,
  serveReward,
} from "./dataset/reward-server.js";
export type { Reward } from "./dataset/reward.js";
export type { BuildSummary } from "./dataset/summary.js";
export { InputError } from "./errors.js";
export { evaluate, type EvaluateOptions, type Evaluation } from "./evaluate/evaluate.js";
export { extract, type Extraction } from "./extract/extract.js";
export type { ExtractOptions } from "./extract/options.js";
export { doctor, type Finding } from "./machine/doctor.js";
export type { Progress } from "./progress.js";
export { execute, type ExecuteOptions, type Execution } from "./sandbox/execute.js";
export type { BlockResult } from "./sandbox/results.js";
export { Sandbox } from "./sandbox/sandbox.js";
export { generate, type Generation } from "./solve/generate.js";
export type { GenerateOptions } from "./solve/options.js";
export { type ExportOptions, exportStore } from "./store/export.js";
export { type ImportOptions, importStore } from "./store/import.js";
export type { Store } from "./store/layout.js";
export type { Manifest } from "./store/manifest.js";
export { type OpenStore, openStore, readLayer } from "./store/read.js";
export type { Row, StoredTrace } from "./store/tables.js";
export { type AnalysisOutput, analyze } from "./study/analyze.js";
export { type PartOptions, runPart } from "./study/part.js";
export { demo, run, type RunOptions, type StudyResult } from "./study/run.js";
export { samples, type SamplesOptions } from "./study/samples.js";
export { type Submission, submit } from "./study/submit.js";
export { view, type Viewing, type ViewOptions } from "./study/view.js";
export type { TrainOptions } from "./train/options.js";
export { train, type Training } from "./train/train.js";
