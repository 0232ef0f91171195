import { Alert, Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { MAX_DIGITS, PATTERN_RULE } from "../../lib/features/register/ticket-patterns.ts";
import { useCall } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { ActionButton } from "../parts/action-dialog.tsx";
import { useMay, useStore } from "../session/session.ts";

/** Nothing until they are known. */
function usePatterns(): readonly string[] | undefined {
  const { data } = useCall("storeStatus", { store: useStore() });
  return data && (data.ticketPatterns ?? []);
}

/** For the description of an input: what becomes of its text. */
export function KeptNote({ what }: { what: string }): ReactNode {
  const patterns = usePatterns();
  if (!patterns) return "Optional.";
  return patterns.length > 0
    ? `Optional. Kept for good if it looks like ${patterns.join(" or ")}, where # is a number. Any other ${what} is deleted at the end.`
    : `Optional. It is deleted at the end, because this store has no pattern for a ${what} that may be kept.`;
}

export function KeptPatterns(): ReactNode {
  const patterns = usePatterns();
  if (!patterns) return null;
  return (
    <Text>
      {patterns.length > 0
        ? `Those that look like ${patterns.join(" or ")}, where # is a number, are kept for good. Any other is`
        : "They may hold personal data, so each is"}{" "}
      deleted when its request or hold ends.
    </Text>
  );
}

export function TicketPatternButton(): ReactNode {
  const store = useStore();
  const patterns = usePatterns();
  if (!useMay()("configure") || !patterns) return null;
  return (
    <ActionButton
      label={patterns.length > 0 ? "Change patterns" : "Set a pattern"}
      title="Which tickets and case references are kept?"
      confirm="Save"
      run={({ typed = "" }) => call("configure", { store, ticketPatterns: typed.split(/[\s,]+/).filter(Boolean) })}
    >
      <Text>
        One that matches a pattern, and has at most {MAX_DIGITS} digits, is kept for good: no Forget removes it. Any
        other is deleted when its request or hold ends.
      </Text>
      <TextInput
        name="typed"
        label="Patterns, separated by commas"
        description={PATTERN_RULE}
        placeholder="DSR-#"
        defaultValue={patterns.join(", ")}
      />
      <Text c="dimmed">They apply to open requests too. What is kept already stays.</Text>
    </ActionButton>
  );
}

/** Shown once it matters: when a listed request has lost its ticket, or will. */
export function PatternOffer({ isNeeded }: { isNeeded: boolean }): ReactNode {
  const patterns = usePatterns();
  const mayConfigure = useMay()("configure");
  if (!isNeeded || patterns?.length !== 0) return null;
  return (
    <Alert color="blue" role="note" title="Tickets are deleted when their requests end">
      To tell ended requests apart, {mayConfigure ? "set" : "ask this store’s admin to set"} a pattern such as DSR-#.
      Tickets that match it are kept.
    </Alert>
  );
}
