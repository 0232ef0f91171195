import { type ButtonProps, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { InputOf, OutputOf } from "../../lib/app/api/registry.ts";
import { call } from "../api/transport.ts";
import { ActionButton, ActionDialog, type Fields } from "../parts/action-dialog.tsx";
import { useMay, useStore } from "../session/session.ts";
import { OutlookTable, outlookInWords } from "./outlook.tsx";

export type Changes = Omit<InputOf<"changeRetention">, "store" | "confirmation">;
type Previewed = Extract<OutputOf<"changeRetention">, { applied: false }> & { readonly changes: Changes };

interface ChangeProps {
  readonly label: string;
  readonly title: string;
  readonly button?: ButtonProps;
  readonly changesOf: (fields: Fields) => Changes;
  /** What the change erases in time. The API's preview lists only what is due at once. */
  readonly later?: (settings: Previewed["settings"]) => ReactNode;
  readonly children: ReactNode;
}

/** The API only previews a change that lets anything go sooner. Such a change gets a second, graver dialog. */
export function ChangeButton({ changesOf, later, ...dialog }: ChangeProps): ReactNode {
  const store = useStore();
  const [previewed, setPreviewed] = useState<Previewed>();
  if (!useMay()("changeRetention")) return null;
  return (
    <>
      <ActionButton
        {...dialog}
        confirm="Continue"
        run={async (fields) => {
          const changes = changesOf(fields);
          return { ...(await call("changeRetention", { ...changes, store })), changes };
        }}
        onDone={(result) => result.applied || setPreviewed(result)}
      />
      {previewed && (
        <ActionDialog
          title="This lets data go sooner"
          confirm="Apply the change"
          irreversible={{
            word: "erase",
            warning: "What falls due is erased by the next sweep, with no further approval.",
          }}
          run={() => call("changeRetention", { ...previewed.changes, store, confirmation: previewed.confirmation })}
          onClose={() => setPreviewed(undefined)}
        >
          {later?.(previewed.settings)}
          {previewed.outlook.items.length > 0 && <Text>Due at once: {outlookInWords(previewed.outlook)}</Text>}
          <OutlookTable items={previewed.outlook.items} empty="Nothing is old enough to go at once." />
        </ActionDialog>
      )}
    </>
  );
}
