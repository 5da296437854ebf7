// A user's program, which run.sh checks against the installed package's types and then runs.
import { analyze, extract, type ExtractOptions, generate, samples } from "stepscope";

const options: ExtractOptions = { model: process.argv[2], data: "traces.jsonl", out: "store", layers: [2] };
await samples({ out: options.data, count: 6 });
await generate({ model: options.model, data: options.data, out: "answers.jsonl", maxTokens: 2 });
const { path } = await extract(options);
const { report } = await analyze({ stores: [path], out: "report", only: ["geometry"] });
console.log(report);

// @ts-expect-error The types are real, and not `any`.
export const wrong: ExtractOptions = { ...options, device: "gpu" };
