import { NativeSelect, Text, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { Hold, HoldTarget } from "../../lib/client/methods/holds.ts";
import { call } from "../api/transport.ts";
import { ActionButton, PRIMARY } from "../parts/action-dialog.tsx";
import { Name } from "../parts/values.tsx";
import { KeptNote } from "../requests/ticket-patterns.tsx";
import { useStore } from "../session/session.ts";
import { SCOPES } from "./hold-words.tsx";

function targetFrom(scope: Hold["scope"], name: string): HoldTarget {
  if (scope === "store") return { everything: true };
  return scope === "id" ? { id: name } : { subject: name };
}

/** With `who`, the hold is on that person. Otherwise the dialog asks what to keep. */
export function PlaceHold({ who }: { who?: string }): ReactNode {
  const store = useStore();
  const [scope, setScope] = useState<Hold["scope"]>("subject");
  return (
    <ActionButton
      label="Place a hold"
      button={who === undefined ? PRIMARY : undefined}
      title="Place a legal hold"
      confirm="Place the hold"
      run={({ name = who ?? "", reference }, idempotencyKey) =>
        call("placeHold", { store, target: targetFrom(scope, name), reference }, { idempotencyKey })
      }
    >
      {who === undefined ? (
        <>
          <NativeSelect
            label="What to keep"
            data={Object.entries(SCOPES).map(([value, label]) => ({ value, label }))}
            value={scope}
            onChange={(event) => setScope(event.target.value as Hold["scope"])}
          />
          {scope !== "store" && (
            <TextInput name="name" required label={scope === "id" ? "Artifact id" : "Email address or user id"} />
          )}
        </>
      ) : (
        <Text>
          All that is about <Name>{who}</Name>, now or later, stays through any Forget until the hold is released.
        </Text>
      )}
      <TextInput name="reference" label="Case reference" description={<KeptNote what="case reference" />} />
    </ActionButton>
  );
}
