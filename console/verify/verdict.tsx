import { Group, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import { CircleHelp, type LucideIcon, ShieldAlert, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { words } from "../parts/format.ts";
import { Facts } from "../parts/layout.tsx";
import { Digest, When } from "../parts/values.tsx";

type Answer = OutputOf<"verifyDocument">;

const LOOKS: Record<Answer["status"], { color: string; icon: LucideIcon; meaning: string }> = {
  matches: { color: "green", icon: ShieldCheck, meaning: "The record is as it was when the certificate was issued." },
  redacted: {
    color: "green",
    icon: ShieldCheck,
    meaning: "Personal details were removed on purpose. The evidence is unchanged.",
  },
  diverged: { color: "red", icon: ShieldAlert, meaning: "Do not rely on it. Contact the business that sent it." },
  unknown: {
    color: "gray",
    icon: CircleHelp,
    meaning: "Check the code. A PDF that was edited, printed or saved again has another fingerprint.",
  },
};

export function Verdict({ status, summary, certified, agrees, disagrees, removed, referral }: Answer): ReactNode {
  const { color, icon: Icon, meaning } = LOOKS[status];
  const listed = (names: string[]): string => names.join(", ").replace(/^./, (first) => first.toUpperCase());
  return (
    <Stack className="panel" p="lg">
      <Group wrap="nowrap" align="start">
        <ThemeIcon color={color} variant="light" size={44} radius="xl">
          <Icon />
        </ThemeIcon>
        <div>
          <Title order={2} fz={18} fw={650}>
            {summary}
          </Title>
          <Text c="dimmed">{meaning}</Text>
        </div>
      </Group>
      {status !== "unknown" && (
        <Facts
          facts={{
            Outcome: certified && words(certified.outcome),
            Finished: certified && <When at={certified.finishedAt} />,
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
