import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { call } from "../api/transport.ts";
import { ActionButton } from "../parts/action-dialog.tsx";
import { Name } from "../parts/values.tsx";
import { FilingFields, filingOf } from "../requests/filing-fields.tsx";
import { useStore } from "../session/session.ts";

/** The page stays on the person, where the request can be answered next. */
export function FileAccess({ who }: { who: string }): ReactNode {
  const store = useStore();
  return (
    <ActionButton
      label="File an access request"
      title="File an access request"
      confirm="Enter it in the register"
      run={(fields, idempotencyKey) => call("requestAccess", { store, who, ...filingOf(fields) }, { idempotencyKey })}
    >
      <Text>
        <Name>{who}</Name> asks for a copy of their data. The request stays open until an export answers it.
      </Text>
      <FilingFields regime="gdpr" />
    </ActionButton>
  );
}
