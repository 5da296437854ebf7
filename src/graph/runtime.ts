import { isMainThread } from "node:worker_threads";
import type * as Ort from "onnxruntime-node";

// Native code reads the real environment, which only the main thread can change, so these are set on import.
if (isMainThread) {
  process.env.ORT_DISABLE_TELEMETRY = "1";
  // Otherwise cuBLAS rounds float32 products to a 10-bit mantissa.
  process.env.NVIDIA_TF32_OVERRIDE = "0";
}

/** ONNX Runtime, loaded on first use. Nothing else imports it, since it must not load before the settings above. */
export async function loadRuntime(): Promise<typeof Ort> {
  const runtime = await import("onnxruntime-node");
  // Failures reach us as exceptions; the runtime's own log would only repeat them over the progress bar.
  runtime.env.logLevel = "fatal";
  return runtime;
}
