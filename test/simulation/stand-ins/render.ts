// In place of lib/features/pdf/render.ts, which is slow. The bytes hold all that a PDF would show.
export async function renderSealedPdf(input: unknown): Promise<Buffer> {
  return Buffer.from(JSON.stringify(input));
}
