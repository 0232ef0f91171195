import { inflateSync } from "node:zlib";
import { decode as decodeJpeg } from "jpeg-js";
import { PNG, type PNGWithMetadata } from "pngjs";
import { ForgetgateError, invalid } from "../../kernel/errors/errors.ts";

export const MAX_IMAGE_BYTES = 2 * 2 ** 20;
const MAX_IMAGE_PIXELS = 4_200_000;

export type ImageType = "image/png" | "image/jpeg";

const tooManyPixels = (label: string): ForgetgateError =>
  invalid("image_too_large", `${label} has more than ${MAX_IMAGE_PIXELS / 1e6} megapixels. Scale it down.`);

function typeOf(bytes: Buffer, label: string): ImageType {
  if (bytes.length > MAX_IMAGE_BYTES) {
    throw invalid("image_too_large", `${label} is ${bytes.length} bytes, and the limit is ${MAX_IMAGE_BYTES}.`);
  }
  if (bytes.toString("hex", 0, 8) === "89504e470d0a1a0a") return "image/png";
  if (bytes.toString("hex", 0, 3) === "ffd8ff") return "image/jpeg";
  throw invalid("invalid_image", `${label} is neither a PNG nor a JPEG.`);
}

function decoding<T>(label: string, decode: () => T): T {
  try {
    return decode();
  } catch (cause) {
    if (cause instanceof ForgetgateError) throw cause;
    if (String(cause).includes("maxResolutionInMP")) throw tooManyPixels(label);
    throw invalid("invalid_image", `${label} is damaged or cut short.`, { cause });
  }
}

/** The decoder trusts the header and inflates without a bound, so both are checked first. */
function decodePng(bytes: Buffer, label: string): PNGWithMetadata {
  const compressed: Buffer[] = [];
  let pixels = 0;
  for (let offset = 8; offset < bytes.length; offset += bytes.readUInt32BE(offset) + 12) {
    const kind = bytes.toString("latin1", offset + 4, offset + 8);
    const body = bytes.subarray(offset + 8, offset + 8 + bytes.readUInt32BE(offset));
    if (kind === "IHDR") pixels = body.readUInt32BE(0) * body.readUInt32BE(4);
    if (kind === "IDAT") compressed.push(body);
    if (pixels > MAX_IMAGE_PIXELS) throw tooManyPixels(label);
  }
  // At most eight bytes for a pixel, and one for a row.
  inflateSync(Buffer.concat(compressed), { maxOutputLength: pixels * 9 });
  return PNG.sync.read(bytes);
}

/** Decodes a signature or photograph in full, to refuse one that could not be printed. `label` starts the message. */
export function checkImage(image: Uint8Array, label: string): ImageType {
  const bytes = Buffer.from(image);
  const type = typeOf(bytes, label);
  const strict = { useTArray: true, tolerantDecoding: false, maxResolutionInMP: MAX_IMAGE_PIXELS / 1e6 } as const;
  decoding(label, () => (type === "image/png" ? decodePng(bytes, label) : decodeJpeg(bytes, strict)));
  return type;
}

export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export function drawImage(pdf: PDFKit.PDFDocument, image: Uint8Array, label: string, box: Box): void {
  let bytes: Buffer = Buffer.from(image);
  decoding(label, () => {
    if (typeOf(bytes, label) === "image/png") {
      const png = decodePng(bytes, label);
      // PDFKit garbles some PNGs of other depths.
      if (png.depth !== 8) bytes = PNG.sync.write(png);
    }
    pdf.image(bytes, box.x, box.y, { fit: [box.width, box.height], valign: "center" });
  });
}
