import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";

/**
 * ONNX Runtime does not say which adapter WebGPU took. But on Linux every hardware driver works through one
 * of these device files, and a software driver (lavapipe, SwiftShader) through none.
 */
const GPU_FILES = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg", "/dev/mali0", "/dev/kgsl-3d0"];

const SOFTWARE_DRIVER = /libvulkan_lvp|libvk_swiftshader/;

export function mayHaveGpu(): boolean {
  return process.platform !== "linux" || GPU_FILES.some((file) => existsSync(file));
}

/** Whether the WebGPU session that is now open runs on a software driver. */
export function usesSoftwareVulkan(): boolean {
  if (process.platform !== "linux") return false;
  const isGpuFile = (path: string): boolean => GPU_FILES.some((file) => path.startsWith(file));
  return SOFTWARE_DRIVER.test(readFileSync("/proc/self/maps", "utf8")) && !openFiles().some(isGpuFile);
}

function openFiles(): string[] {
  return readdirSync("/proc/self/fd").flatMap((descriptor) => {
    try {
      return [readlinkSync(`/proc/self/fd/${descriptor}`)];
    } catch {
      // Closed since the listing, as the listing's own descriptor always is.
      return [];
    }
  });
}
