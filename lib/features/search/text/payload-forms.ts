/** How a payload is written, as its first bytes show. Only text can be searched in full. */
export type PayloadForm = "text" | "utf-16le" | "utf-16be" | "compressed" | "encrypted" | "pdf" | "media" | "binary";

/** `formOf` needs this much of a payload, unless it is shorter. */
export const HEAD_BYTES = 512;
/** If this much is plain ASCII, the payload is text. */
const PLAIN_HEAD_BYTES = 32;

/** In Latin-1. The longest has 20 bytes. */
const SIGNATURES: Readonly<Partial<Record<PayloadForm, readonly string[]>>> = {
  "utf-16le": ["\xff\xfe"],
  "utf-16be": ["\xfe\xff"],
  // gzip, zip (and so Office files), zstd, xz, bzip2, 7z, LZ4, RAR, zlib, Parquet, and gzip and zip in base64
  compressed: [
    ...["\x1f\x8b", "PK\x03\x04", "\x28\xb5\x2f\xfd", "\xfd7zXZ", "BZh9", "7z\xbc\xaf", "\x04\x22\x4d\x18", "Rar!\x1a"],
    ...["\x78\x01", "\x78\x9c", "\x78\xda", "PAR1", "H4sI", "UEsDB"],
  ],
  // age, PGP, OpenSSL, and the last in base64
  encrypted: ["age-encryption.org/", "-----BEGIN AGE", "-----BEGIN PGP MESS", "Salted__", "U2FsdGVkX1"],
  pdf: ["%PDF-", "JVBERi0"],
  media: ["\x89PNG", "\xff\xd8\xff", "GIF87a", "GIF89a", "RIFF", "OggS", "fLaC", "II*\0", "MM\0*"],
};

const BY_FIRST_BYTE = Array.from({ length: 256 }, (_, byte) =>
  Object.entries(SIGNATURES).flatMap(([form, signatures]) =>
    signatures.filter((each) => each.charCodeAt(0) === byte).map((signature) => ({ form, signature })),
  ),
);

/** Text has none of these, beyond tabs, line and page breaks, and the escape of a terminal. */
const CONTROLS = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte < 0x20 && (byte < 9 || byte > 13) && byte !== 27),
);

function startsWith(bytes: Uint8Array, start: number, end: number, signature: string): boolean {
  let same = 0;
  while (same < signature.length && start + same < end && bytes[start + same] === signature.charCodeAt(same)) same++;
  return same === signature.length;
}

/** The form of the payload that lies from `start` to `end`. */
export function formOf(bytes: Uint8Array, start: number, end: number): PayloadForm {
  for (const { form, signature } of BY_FIRST_BYTE[bytes[start] ?? 0] ?? []) {
    if (startsWith(bytes, start, end, signature)) return form as PayloadForm;
  }
  let looked = PLAIN_HEAD_BYTES;
  for (let index = start; index < end && index < start + looked; index++) {
    const byte = bytes[index] as number;
    if (CONTROLS[byte] === 1) return "binary";
    if (byte >= 0x80) looked = HEAD_BYTES;
  }
  return "text";
}
