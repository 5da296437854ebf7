import pMap from "p-map";

/**
 * Works on `concurrency` items at a time. After a fault no more are begun, but it is thrown only when those under
 * way have ended, since what they fetch is paid for. `check` throws it within one of them.
 */
export async function untilFault<Item>(
  items: readonly Item[],
  concurrency: number,
  work: (item: Item, check: () => void) => Promise<void>,
): Promise<void> {
  const faults: unknown[] = [];
  function check(): void {
    if (faults.length > 0) throw faults[0];
  }
  async function guarded(item: Item): Promise<void> {
    if (faults.length === 0) await work(item, check).catch((error: unknown) => faults.push(error));
  }
  await pMap(items, guarded, { concurrency });
  check();
}
