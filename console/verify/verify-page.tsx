import { Button, Divider, Group, Stack, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useParams } from "react-router";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { call } from "../api/transport.ts";
import { Brand } from "../parts/brand.tsx";
import { FileDrop } from "../parts/file-drop.tsx";
import { Page } from "../parts/layout.tsx";
import { Loaded } from "../parts/states.tsx";
import { Verdict } from "./verdict.tsx";

/** Far above any sealed copy. A browser must hold the whole file to hash it. */
const MAX_PDF_BYTES = 100_000_000;

async function verify(clue: string | File): Promise<OutputOf<"verifyDocument">> {
  if (typeof clue === "string") return call("verifyDocument", { code: clue.trim() });
  if (clue.size > MAX_PDF_BYTES) throw new Error("This file is over 100 MB, so it is not a sealed document.");
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await clue.arrayBuffer()));
  const fingerprint = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return call("verifyDocument", { fingerprint });
}

interface Question {
  readonly clue: string | File;
  readonly turn: number;
}

/** A file that failed stays on the page when a code is tried next, or the code's answer would seem to vouch for it. */
function Answer({ clue, turn, isEarlier }: Question & { isEarlier: boolean }): ReactNode {
  const query = useQuery({ queryKey: ["verdict", turn], queryFn: () => verify(clue), staleTime: "static" });
  if (isEarlier && query.data?.status !== "unknown") return null;
  const file = typeof clue === "string" ? undefined : clue.name;
  return <Loaded query={query}>{(answer) => <Verdict {...answer} file={file} />}</Loaded>;
}

export function VerifyPage(): ReactNode {
  const linked = useParams().code;
  const [code, setCode] = useState(linked ?? "");
  const [asked, setAsked] = useState<Question[]>(linked ? [{ clue: linked, turn: 0 }] : []);
  const turn = asked.at(-1)?.turn ?? 0;
  const ask = (next: string | File): void => {
    const file = typeof next === "string" ? asked.filter(({ clue }) => clue instanceof File) : [];
    setAsked([...file, { clue: next, turn: turn + 1 }]);
    if (next !== code) setCode("");
    scrollTo(0, 0);
  };
  return (
    <Stack component="main" className="narrow-page" gap="lg">
      <Brand />
      <Page title="Verify a document" about="Check that a signed document still agrees with its certificate.">
        <Stack aria-live="polite" className="no-gap-if-empty">
          {asked.map((question) => (
            <Answer key={question.turn} {...question} isEarlier={question.turn < turn} />
          ))}
        </Stack>
        <Stack className="panel" p="lg">
          <form
            onSubmit={(event) => {
              event.preventDefault();
              ask(code);
            }}
          >
            <Group align="end" gap="xs">
              <TextInput
                label="Verification code"
                size="md"
                flex="99 1 240px"
                required
                withAsterisk={false}
                maxLength={64}
                autoComplete="off"
                autoCapitalize="characters"
                spellCheck={false}
                value={code}
                onChange={(event) => setCode(event.target.value)}
              />
              <Button type="submit" size="md" flex="1 0 auto">
                Verify
              </Button>
            </Group>
          </form>
          <Divider label="or" />
          <FileDrop
            label="Choose the PDF"
            hint="Or drop it here. It stays on your device: only its fingerprint is sent."
            accept="application/pdf"
            onFile={ask}
          />
        </Stack>
      </Page>
    </Stack>
  );
}
