import { Anchor, Modal, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { bytesOfBase64 } from "../../lib/client/archive/base64.ts";
import type { Reference } from "../../lib/kernel/graft/reference.ts";
import { call } from "../api/transport.ts";
import { count, size } from "../parts/format.ts";
import { Loaded } from "../parts/states.tsx";
import { Name } from "../parts/values.tsx";
import { useMay, useStore } from "../session/session.ts";

const SHOWN_CHARACTERS = 100_000;

interface Reading {
  readonly text?: string;
  readonly remark?: string | false;
}

function textOf(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

async function readAsText(store: string, { id, revision }: Reference): Promise<Reading> {
  // With `rebind`, a reference of any generation finds the revision.
  const references = [{ id, revision, generation: 1 }];
  const [artifact] = (await call("read", { store, references, rebind: true })).artifacts;
  if (!artifact || !("base64" in artifact)) return { remark: "It is larger than 1 MiB, which is too large to show." };
  const text = textOf(bytesOfBase64(artifact.base64));
  if (text === undefined) return { remark: `It is not text, but ${size(artifact.size)} of ${artifact.mediaType}.` };
  const hidden = text.length - SHOWN_CHARACTERS;
  return {
    text: text.slice(0, SHOWN_CHARACTERS),
    remark: hidden > 0 && `It goes on for ${count(hidden, "more character")}.`,
  };
}

function Payload({ id, revision }: Reference): ReactNode {
  const store = useStore();
  const reading = useQuery({
    queryKey: ["payload", store, revision],
    queryFn: () => readAsText(store, { id, revision }),
  });
  return (
    <Loaded query={reading}>
      {({ text, remark }) => (
        <>
          <Text className="code" dir="auto" style={{ whiteSpace: "pre-wrap" }}>
            {text}
          </Text>
          {remark && <Text fw={600}>{remark}</Text>}
        </>
      )}
    </Loaded>
  );
}

/** An artifact's id. A reader can open its payload, as plain text, to decide what should become of it. */
export function PayloadLink({ id, revision }: Reference): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (!useMay()("read")) return <Name>{id}</Name>;
  return (
    <>
      <Anchor component="button" type="button" title={id} onClick={() => setOpen(true)}>
        <Name>{id}</Name>
      </Anchor>
      {isOpen && (
        <Modal opened onClose={() => setOpen(false)} title={<Name>{id}</Name>} size="xl">
          <Payload id={id} revision={revision} />
        </Modal>
      )}
    </>
  );
}
