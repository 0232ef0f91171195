import { setImmediate } from "node:timers/promises";

const SLICE_MILLISECONDS = 15;

/**
 * Synchronous calls handle small files several times faster than the thread pool does. A loop of them rests when
 * `due`, so that the process keeps answering.
 */
export class Pacer {
  #sliceStart = performance.now();

  get due(): boolean {
    return performance.now() - this.#sliceStart > SLICE_MILLISECONDS;
  }

  async rest(): Promise<void> {
    await setImmediate();
    this.#sliceStart = performance.now();
  }
}
