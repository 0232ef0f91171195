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

function Answer({ clue, turn }: { clue: string | File; turn: number }): ReactNode {
  const query = useQuery({ queryKey: ["verdict", turn], queryFn: () => verify(clue), staleTime: "static" });
  return <Loaded query={query}>{(answer) => <Verdict {...answer} />}</Loaded>;
}

export function VerifyPage(): ReactNode {
  const linked = useParams().code;
  const [code, setCode] = useState(linked ?? "");
  const [{ clue, turn }, setAsked] = useState<{ clue?: string | File; turn: number }>({ clue: linked, turn: 0 });
  const ask = (next: string | File): void => {
    setAsked({ clue: next, turn: turn + 1 });
    if (next !== code) setCode("");
    scrollTo(0, 0);
  };
  return (
    <Stack component="main" className="narrow-page" gap="lg">
      <Brand />
      <Page title="Verify a document" about="Check that a signed document still agrees with its certificate.">
        <div aria-live="polite" className="no-gap-if-empty">
          {clue && <Answer clue={clue} turn={turn} />}
        </div>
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
