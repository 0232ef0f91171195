type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** A body in memory. With a limit it gives nothing, and reads no further, as soon as the body is longer. */
export function gather(body: Chunks): Promise<Buffer>;
export function gather(body: Chunks, limit: number): Promise<Buffer | undefined>;
export async function gather(body: Chunks, limit = Infinity): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > limit) return undefined;
    chunks.push(chunk);
  }
  const [only] = chunks;
  return chunks.length === 1 && Buffer.isBuffer(only) ? only : Buffer.concat(chunks);
}
