// The console uses this too, so nothing here may import Node's modules.

/**
 * Whether a copy may hold what the Forget that began `generation` removed. A mark starts with a generation, which is
 * older than the copy's own if a manual task was still open when the copy was taken.
 */
export function predates(copy: { generation: number; mark?: string | undefined }, generation: number): boolean {
  return copy.generation < generation || Number.parseInt(copy.mark ?? "", 10) < generation;
}
