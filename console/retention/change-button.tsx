import { Alert, type ButtonProps, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { InputOf, OutputOf } from "../../lib/app/api/registry.ts";
import { call } from "../api/transport.ts";
import { ActionButton, ActionDialog, type Fields } from "../parts/action-dialog.tsx";
import { useMay, useStore } from "../session/session.ts";
import { Differences } from "./differences.tsx";
import { OutlookTable, outlookInWords } from "./outlook.tsx";

export type Changes = Omit<InputOf<"changeRetention">, "store" | "confirmation" | "dryRun">;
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

const SOONER = { word: "erase", warning: "What falls due is erased by the next sweep, with no further approval." };

function Confirmation(props: Pick<ChangeProps, "later"> & { previewed: Previewed; onClose: () => void }): ReactNode {
  const store = useStore();
  const { changes, confirmation, sooner, changed, settings, outlook } = props.previewed;
  const replacesPeriod = changed.some((each) => each.setting === "prefix" && each.from && each.to);
  return (
    <ActionDialog
      title={sooner ? "This lets data go sooner" : "Confirm the change"}
      confirm="Apply the change"
      disabled={changed.length === 0}
      irreversible={sooner ? SOONER : undefined}
      run={() => call("changeRetention", { ...changes, store, confirmation })}
      onClose={props.onClose}
    >
      <Alert color="blue" title={replacesPeriod ? "This replaces the prefix’s period" : "What changes"}>
        {changed.length > 0 ? <Differences changed={changed} /> : "Nothing: that is the setting already."}
      </Alert>
      {props.later?.(settings)}
      {outlook.items.length > 0 && <Text>Due at once, under all the settings: {outlookInWords(outlook)}</Text>}
      <OutlookTable label="Due at once" items={outlook.items} empty="Nothing is old enough to go at once." />
    </ActionDialog>
  );
}

/** Every change is previewed first. One that lets anything go sooner also needs a word typed. */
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
          return { ...(await call("changeRetention", { ...changes, store, dryRun: true })), changes };
        }}
        onDone={(result) => result.applied || setPreviewed(result)}
      />
      {previewed && <Confirmation previewed={previewed} later={later} onClose={() => setPreviewed(undefined)} />}
    </>
  );
}
