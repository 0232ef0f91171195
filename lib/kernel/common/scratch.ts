/** Weak, so that an idle process gives the memory back. */
const idle: WeakRef<Buffer>[] = [];

/**
 * A buffer of at least `size` bytes, with old contents. A fresh one of a pack's size costs as much in page faults and
 * garbage collection as hashing it does.
 */
export function borrow(size: number): Buffer {
  for (let index = idle.length - 1; index >= 0; index--) {
    const buffer = idle[index]?.deref();
    // A small job must not tie up a pack's buffer.
    if (buffer && (buffer.length < size || buffer.length > 4 * size)) continue;
    idle.splice(index, 1);
    if (buffer) return buffer;
  }
  // The margin lets it serve the next pack too, which is never quite the same size.
  return Buffer.allocUnsafeSlow(size + Math.floor(size / 8));
}

/** Returns a buffer for reuse. Call it only once nothing reads or fills it, and so never after an error. */
export function giveBack(buffer: Buffer): void {
  if (idle.push(new WeakRef(buffer)) > 32) idle.shift();
}
