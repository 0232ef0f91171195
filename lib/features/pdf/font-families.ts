const SCRIPTS =
  "arabic hebrew bengali gujarati gurmukhi kannada malayalam oriya tamil telugu sinhala thai armenian georgian ethiopic";

const MORE_SCRIPTS = `khmer lao myanmar thaana adlam balinese bamum buginese buhid canadian-aboriginal cham cherokee coptic
  hanifi-rohingya hanunoo javanese kayah-li lepcha limbu lisu meetei-mayek miao mongolian new-tai-lue newa nko ol-chiki
  osage saurashtra sundanese syloti-nagri syriac tagalog tagbanwa tai-le tai-tham tai-viet tifinagh vai yi`;

const notoSans = (scripts: string): string[] => scripts.split(/\s+/).map((script) => `noto-sans-${script}`);

/** In order of preference. Noto Sans itself has Latin, Greek, Cyrillic and Devanagari. */
export const ALPHABETS: readonly string[] = ["noto-sans", ...notoSans(SCRIPTS)];

/** These share many characters, and draw some of them differently. */
export const CJK = {
  chinese: "noto-sans-sc",
  traditional: "noto-sans-tc",
  japanese: "noto-sans-jp",
  korean: "noto-sans-kr",
} as const;

/** Of each of these, only its own script in the regular weight is used, which keeps the package small. */
const STATIC_FAMILIES: ReadonlySet<string> = new Set([...notoSans(MORE_SCRIPTS), "noto-serif-tibetan"]);

export const FONT_FAMILIES: readonly string[] = [...ALPHABETS, ...Object.values(CJK), "noto-emoji", ...STATIC_FAMILIES];

export const isStatic = (family: string): boolean => STATIC_FAMILIES.has(family);

/** A family's package holds it in small slices, and `unicode.json` says which characters each slice has. */
export const fontPackage = (family: string): string =>
  `${isStatic(family) ? "@fontsource" : "@fontsource-variable"}/${family}`;

/** Where a slice lies in its family's package. Nothing, for a slice that is not used. */
export function sliceFile(family: string, slice: string): string | undefined {
  if (!isStatic(family)) return `files/${family}-${slice.replace(/[[\]]/g, "")}-wght-normal.woff2`;
  return family.endsWith(`-${slice}`) ? `files/${family}-${slice}-400-normal.woff` : undefined;
}
