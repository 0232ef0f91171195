import { Group, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import { Ban, CircleHelp, type LucideIcon, ShieldAlert, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { words } from "../parts/format.ts";
import { Facts } from "../parts/layout.tsx";
import { Digest, Name, When } from "../parts/values.tsx";

type Answer = OutputOf<"verifyDocument">;

/** Green is only for a document that everyone signed. */
function lookOf({ status, certified }: Answer, isFile: boolean): [color: string, icon: LucideIcon] {
  if (status === "diverged" || (status === "unknown" && isFile)) return ["red", ShieldAlert];
  if (status === "unknown") return ["gray", CircleHelp];
  return certified?.outcome === "completed" ? ["green", ShieldCheck] : ["orange", Ban];
}

/** `file` is the name of the PDF that was checked, if one was. */
export function Verdict({ file, ...answer }: Answer & { file: string | undefined }): ReactNode {
  const { status, summary, notes, certified, redactedAt, agrees, disagrees, removed, referral } = answer;
  const [color, Icon] = lookOf(answer, file !== undefined);
  const listed = (names: string[]): string => names.join(", ").replace(/^./, (first) => first.toUpperCase());
  return (
    <Stack
      component="section"
      aria-label={file === undefined ? "Answer for the code" : "Answer for the file"}
      className="panel"
      p="lg"
    >
      <Group wrap="nowrap" align="start">
        <ThemeIcon color={color} variant="light" size={44} radius="xl">
          <Icon />
        </ThemeIcon>
        <div>
          <Title order={2} fz={18} fw={650}>
            {summary}
          </Title>
          <Text c="dimmed">
            {file === undefined ? "Checked by its code. No file was checked." : <Name>{file}</Name>}
          </Text>
        </div>
      </Group>
      <Stack gap={6}>
        {notes.map((note) => (
          <Text key={note}>{note}</Text>
        ))}
      </Stack>
      {status !== "unknown" && (
        <Facts
          facts={{
            Outcome: certified && words(certified.outcome),
            Finished: certified && <When at={certified.finishedAt} />,
            Redacted: redactedAt && <When at={redactedAt} />,
            Signatures: certified && `${certified.signatures} of ${certified.signers}`,
            Code: certified && <Digest whole>{certified.code}</Digest>,
            "Does not agree": listed(disagrees),
            Agrees: listed(agrees),
            Removed: listed(removed),
            "Document hash": certified && <Digest whole>{certified.documentHash}</Digest>,
          }}
        />
      )}
      {referral && <Text c="dimmed">{referral}</Text>}
    </Stack>
  );
}
