import { DateTime } from "luxon";
import { drawImage } from "./images.ts";
import type { FullCopy, NamedSigner, PrintedSigner, RedactedCopy, SealedPdfInput } from "./input.ts";
import { loadHarfBuzz } from "./shaper.ts";
import { MARGIN, PageFlow, STYLES, TEXT_WIDTH } from "./sheet.ts";

const LABEL_WIDTH = 104;
const PICTURE_HEIGHT = 72;
const SIGNER_HEIGHT = 100 + PICTURE_HEIGHT;
const TRAIL_COLUMNS = [28, 116, 96, TEXT_WIDTH - 240];

const utc = (time: string): DateTime => DateTime.fromISO(time, { zone: "utc", locale: "en" });
const printedDay = (time: string): string => utc(time).toFormat("yyyy-MM-dd");
const timeOf = (time: string): string => utc(time).toFormat("yyyy-MM-dd HH:mm:ss 'UTC'");
const words = (code: string): string => code.replace(/[_-]/g, " ").replace(/^./, (first) => first.toUpperCase());

function facts(sheet: PageFlow, values: Readonly<Record<string, string | undefined>>): void {
  for (const [label, text] of Object.entries(values)) {
    if (!text) continue;
    sheet.row([
      { text: label, style: STYLES.label, width: LABEL_WIDTH },
      { text, style: STYLES.value, width: TEXT_WIDTH - LABEL_WIDTH },
    ]);
  }
}

function signingFacts({ id, method, signedAt }: PrintedSigner): Record<string, string | undefined> {
  return { Method: method && words(method), Signed: signedAt ? timeOf(signedAt) : "Did not sign", "Signer id": id };
}

function namedSigner(sheet: PageFlow, signer: NamedSigner, number: number): void {
  const { name, address, signatureImage, typedName, photograph } = signer;
  sheet.reserve(SIGNER_HEIGHT);
  sheet.row([
    { text: `Signer ${number}`, style: { ...STYLES.name, color: STYLES.label.color }, width: LABEL_WIDTH },
    { text: name, style: STYLES.name, width: TEXT_WIDTH - LABEL_WIDTH },
  ]);
  facts(sheet, { Address: address, ...signingFacts(signer) });
  if (typedName && !signatureImage) {
    sheet.row([
      { text: "Typed signature", style: STYLES.label, width: LABEL_WIDTH },
      { text: typedName, style: STYLES.signature, width: TEXT_WIDTH - LABEL_WIDTH },
    ]);
  }
  for (const [label, image] of [
    ["Signature", signatureImage],
    ["Photograph", photograph],
  ] as const) {
    if (!image) continue;
    sheet.reserve(PICTURE_HEIGHT + 8);
    const box = { x: MARGIN + LABEL_WIDTH, y: sheet.y + 4, width: 220, height: PICTURE_HEIGHT };
    sheet.paragraph(label, STYLES.label);
    drawImage(sheet.pdf, image, `The ${label.toLowerCase()} of signer ${number}`, box);
    sheet.y = box.y + box.height;
  }
}

function fullCopy(sheet: PageFlow, { title, text, signers, outcome, finishedAt }: FullCopy): void {
  sheet.paragraph(title, STYLES.title);
  sheet.paragraph(`Sealed copy  ·  ${words(outcome)} ${timeOf(finishedAt)}`, STYLES.label);
  sheet.rule();
  sheet.y += 8;
  sheet.paragraph(text, STYLES.body);
  sheet.heading("Signers", SIGNER_HEIGHT + 8);
  for (const [index, signer] of signers.entries()) {
    if (index > 0) sheet.rule();
    namedSigner(sheet, signer, index + 1);
  }
}

function redactedCopy(sheet: PageFlow, { redactedAt, reason, originalCopyHash, signers }: RedactedCopy): void {
  sheet.paragraph("Redacted record", STYLES.title);
  sheet.paragraph(`REDACTED on ${printedDay(redactedAt)}`, STYLES.alert);
  sheet.rule();
  sheet.paragraph(
    "This is not the copy that was signed. The title, text, names, addresses, signatures and photographs were " +
      "removed. What remains shows that a document with the hash below existed, and what happened to it and when.",
    STYLES.body,
  );
  sheet.y += 8;
  facts(sheet, {
    Redacted: timeOf(redactedAt),
    Reason: reason && words(reason),
    "Original copy's hash": originalCopyHash,
  });
  sheet.heading("Signers");
  for (const [index, signer] of signers.entries()) {
    if (index > 0) sheet.rule();
    sheet.reserve(60);
    sheet.paragraph(`Signer ${index + 1} (name removed)`, STYLES.name);
    facts(sheet, signingFacts(signer));
  }
}

function trail(sheet: PageFlow, { trail: events, signers }: SealedPdfInput): void {
  const numbers = new Map(signers.map(({ id }, index) => [id, index + 1]));
  const row = (style: typeof STYLES.label | typeof STYLES.value, texts: readonly string[]): void =>
    sheet.row(TRAIL_COLUMNS.map((width, column) => ({ text: texts[column] ?? "", style, width })));
  sheet.heading("Trail");
  row(STYLES.label, ["No.", "Time", "Event", "Details"]);
  for (const { sequence, at, kind, signerId, method, detail, bodyHash } of events) {
    const signer = signerId && `Signer ${numbers.get(signerId) ?? signerId}`;
    const summary = [signer, method && words(method), detail].filter(Boolean).join("  ·  ");
    const details = [summary, bodyHash && `Body hash ${bodyHash}`].filter(Boolean).join("\n");
    row(STYLES.value, [String(sequence), timeOf(at), words(kind), details]);
    sheet.y += 3;
  }
}

function whereToVerify({ verifyUrl }: SealedPdfInput): string {
  const where = verifyUrl ?? "Ask the sender for their verification page, or run: forgetgate verify --pdf FILE";
  return `${where}\nGive it this file. The code alone shows that the record exists, and does not check a file.`;
}

/** Sets a sealed copy on A4 pages. It reads no clock, and the file's metadata names nobody. */
export async function renderSealedPdf(input: SealedPdfInput): Promise<Buffer> {
  const redactedAt = input.form === "redacted" ? input.redactedAt : undefined;
  const label = redactedAt ? `REDACTED on ${printedDay(redactedAt)}` : "Sealed copy";
  const info = {
    Title: `${label}, ${input.verificationCode}`,
    Creator: "Forgetgate",
    CreationDate: utc(redactedAt ?? input.finishedAt).toJSDate(),
  };
  const sheet = new PageFlow(info, await loadHarfBuzz());
  if (input.form === "full") fullCopy(sheet, input);
  else redactedCopy(sheet, input);
  trail(sheet, input);
  sheet.heading("Verification", 150);
  facts(sheet, {
    "Where to verify": whereToVerify(input),
    "Verification code": input.verificationCode,
    Document: input.documentId,
    Outcome: `${words(input.outcome)} ${timeOf(input.finishedAt)}`,
    "Document hash": input.documentHash,
    "Certificate hash": input.certificateHash,
  });
  const footerStyle = { ...STYLES.label, color: redactedAt ? STYLES.alert.color : STYLES.label.color };
  return sheet.finish(`${label}  ·  Verification code ${input.verificationCode}`, footerStyle);
}
