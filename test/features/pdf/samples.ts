import { encode } from "jpeg-js";
import { PNG } from "pngjs";
import type { FullCopy, RedactedCopy } from "../../../lib/features/pdf/input.ts";

export function signaturePng(width = 300, height = 80): Buffer {
  const png = new PNG({ width, height });
  for (let x = 0; x < width; x++) {
    const y = Math.round((height / 2) * (1 + 0.7 * Math.sin(x / 14) * Math.cos(x / 55)));
    for (const row of [y, y + 1, y + 2]) png.data.set([20, 40, 120, 255], (row * width + x) * 4);
  }
  return PNG.sync.write(png);
}

export function photographJpeg(width = 120, height = 150): Buffer {
  const data = Buffer.alloc(width * height * 4).map((_, index) => ((index / 4 / width) * (1 + (index % 4) / 4)) % 256);
  return encode({ width, height, data }).data;
}

/** "Sample text", or a phrase like it, in each script. */
export const SCRIPTS = {
  latin: "Zażółć gęślą, Tiếng Việt, İı, façade",
  greek: "Δείγμα κειμένου",
  cyrillic: "Образец текста, ґїє, қазақ",
  arabic: "نص تجريبي (رقم ١٢٣) مع Sample 45 في السطر.",
  persian: "می‌خواهم نمونهٔ متن ۱۴۰۲",
  hebrew: "טקסט לדוגמה (מספר 123) שָׁלוֹם.",
  devanagari: "नमूना पाठ: क्षत्रिय द्वि श्री।",
  bengali: "নমুনা লেখা শ্রীকৃষ্ণ",
  gujarati: "નમૂનો લખાણ શ્રી",
  gurmukhi: "ਨਮੂਨਾ ਲਿਖਤ ਪ੍ਰੀਤ",
  kannada: "ಮಾದರಿ ಪಠ್ಯ ಲಕ್ಷ್ಮಿ",
  malayalam: "മാതൃകാ വാചകം സ്ത്രീ",
  oriya: "ନମୁନା ପାଠ୍ୟ",
  tamil: "மாதிரி உரை கொடு",
  telugu: "నమూనా వచనం లక్ష్మి",
  sinhala: "නියැදි පෙළ ශ්‍රී",
  thai: "ข้อความตัวอย่างที่น้ำ",
  khmer: "សុខ ស្រីពេជ្រ ខ្មែរ កម្ពុជា",
  lao: "ສົມສັກ ແກ້ວມະນີ ນ້ຳຄຳ",
  burmese: "ကျော်မြင့် သင်္ဂြိုဟ် မြေ မန္တလေး",
  tibetan: "བསྟན་འཛིན་རྒྱ་མཚོ་ སྒྲོལ་མ།",
  thaana: "މުޙައްމަދު ނަމޫނާ",
  adlam: "𞤀𞤣𞤤𞤢𞤥 𞤆𞤵𞤤𞤢𞤪",
  smaller: "ᏣᎳᎩ ᐃᓄᒃᑎᑐᑦ ⵜⴰⵎⴰⵣⵉⵖⵜ ᱥᱟᱱᱛᱟᱲᱤ ꆈꌠ ꯃꯩꯇꯩ ꦲꦏ꧀ꦱꦫꦗꦮ ᠮᠣᠩᠭᠣᠯ ܣܘܪܝܝܐ ߒߞߏ",
  chinese: "示例文本，範例文字龜。",
  japanese: "見本のテキスト、直す。",
  korean: "예시 문장입니다",
  others: "Նմուշ ნიმუში ናሙና ✓ ≤ → € 😀",
};

const evidence = {
  documentId: "doc-0001",
  outcome: "completed",
  finishedAt: "2026-03-02T10:15:00.000Z",
  verificationCode: "7K2M-9QXD-4TBA",
  documentHash: `sha256:${"3f9a".repeat(16)}`,
  certificateHash: `sha256:${"c07d".repeat(16)}`,
  trail: [
    { sequence: 1, kind: "created", at: "2026-03-01T09:00:00Z" },
    {
      sequence: 2,
      kind: "signed",
      at: "2026-03-02T10:14:00Z",
      signerId: "s1",
      method: "drawn",
      bodyHash: "ab12".repeat(16),
    },
    { sequence: 3, kind: "completed", at: "2026-03-02T10:15:00Z" },
  ],
} as const;

const signers = [
  { id: "s1", method: "drawn", signedAt: "2026-03-02T10:14:00Z" },
  { id: "s2", method: "typed", signedAt: "2026-03-02T10:15:00Z" },
] as const;

export const full: FullCopy = {
  ...evidence,
  form: "full",
  title: "Sample agreement 示例",
  text: [...Object.values(SCRIPTS), "", `${SCRIPTS.arabic} `.repeat(6), SCRIPTS.thai.repeat(12)].join("\n"),
  signers: [
    {
      ...signers[0],
      name: "Sample Signer",
      address: "one@example.com",
      signatureImage: signaturePng(),
      photograph: photographJpeg(),
    },
    { ...signers[1], name: "اسم تجريبي", address: "two@example.com", typedName: "اسم تجريبي" },
  ],
};

export const redacted: RedactedCopy = {
  ...evidence,
  form: "redacted",
  redactedAt: "2027-03-02T11:00:00Z",
  reason: "retention",
  originalCopyHash: `sha256:${"91be".repeat(16)}`,
  signers,
};
