import type { Command } from "commander";
import type { Verdict } from "../../features/evidence/verdict.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import { readWhole } from "../input/files.ts";
import { KEYS_HELP, keysFrom } from "../input/public-keys.ts";
import type { Session } from "../input/session.ts";
import { EXIT_CODES } from "../output/exit-codes.ts";
import { timestamp } from "../output/format.ts";
import { verdictLines } from "../output/record-lines.ts";

type VerifyFlags = Partial<Record<"pdf" | "certificate" | "keys" | "redaction" | "text", string>>;

const EXIT_CODE: Record<Verdict["status"], number> = {
  matches: 0,
  redacted: 0,
  unknown: EXIT_CODES["not-found"],
  diverged: EXIT_CODES.refused,
};

async function verifyOffline(session: Session, file: string, { keys, redaction, text }: VerifyFlags): Promise<void> {
  const { verifyCertificate } = await import("../../features/evidence/verify-offline.ts");
  const verdict = await verifyCertificate({
    certificate: (await readWhole(file)).toString(),
    keys: await keysFrom(session, keys),
    redaction: redaction && (await readWhole(redaction)).toString(),
    text: text && (await readWhole(text)),
  });
  const parties = verdict.disclosed.map(
    ({ name, signedAt }) => `${name} ${signedAt === undefined ? "did not sign" : `signed at ${timestamp(signedAt)}`}.`,
  );
  process.exitCode = EXIT_CODE[verdict.status];
  session.result(verdict, () => verdictLines(verdict).toSpliced(1, 0, ...parties));
  if (verdict.certified && parties.length === 0 && !redaction) {
    session.note("To see a redaction, verify the code online, or add its record with --redaction FILE.");
  }
}

async function verify(session: Session, code: string | undefined, flags: VerifyFlags): Promise<void> {
  const { pdf, certificate, keys, redaction, text } = flags;
  if ([code, pdf, certificate].filter(Boolean).length !== 1) {
    throw invalid("invalid_input", "Give one of: a verification code, --pdf FILE, or --certificate FILE.");
  }
  if (certificate) return verifyOffline(session, certificate, flags);
  if (keys || redaction || text) throw invalid("invalid_input", "--keys, --redaction and --text need --certificate.");
  const clue = pdf ? { pdf: await readWhole(pdf) } : { code };
  const verdict = await (await session.client()).verify(clue);
  process.exitCode = EXIT_CODE[verdict.status];
  session.result(verdict, () => verdictLines(verdict));
}

export function verifyCommands(program: Command, session: Session): void {
  program
    .commandsGroup("Signed documents:")
    .command("verify [code]")
    .description("check a signed document; exits with 3 if it has diverged, and 2 if it is unknown")
    .option("--pdf <file>", "check by this file's fingerprint, which is all that is sent")
    .option("--certificate <file>", "check this SD-JWT, and not the live record")
    .option("--keys <file>", KEYS_HELP)
    .option("--redaction <file>", "the signed redaction record, which proves the date of the redaction")
    .option("--text <file>", "compare this text with the certified hash")
    .action((code: string | undefined, flags: VerifyFlags) => verify(session, code, flags));
}
