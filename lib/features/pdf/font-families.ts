const SCRIPTS =
  "arabic hebrew bengali gujarati gurmukhi kannada malayalam oriya tamil telugu sinhala thai armenian georgian ethiopic";

/** In order of preference. Noto Sans itself has Latin, Greek, Cyrillic and Devanagari. */
export const ALPHABETS: readonly string[] = ["noto-sans", ...SCRIPTS.split(" ").map((script) => `noto-sans-${script}`)];

/** These share many characters, and draw some of them differently. */
export const CJK = {
  chinese: "noto-sans-sc",
  traditional: "noto-sans-tc",
  japanese: "noto-sans-jp",
  korean: "noto-sans-kr",
} as const;

export const FONT_FAMILIES: readonly string[] = [...ALPHABETS, ...Object.values(CJK), "noto-emoji"];

/** A family's package holds it in small slices, and `unicode.json` says which characters each slice has. */
export const fontPackage = (family: string): string => `@fontsource-variable/${family}`;

export const FONT_FILE_SUFFIX = "-wght-normal.woff2";
