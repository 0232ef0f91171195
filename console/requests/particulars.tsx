import { Badge, Group, Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { countOutcomes, peopleInWords } from "../../lib/forget/requests/outcome-words.ts";
import { call } from "../api/transport.ts";
import { ActionButton, timeOf } from "../parts/action-dialog.tsx";
import { Day } from "../parts/values.tsx";
import { useMay } from "../session/session.ts";
import { isOpen } from "./status.tsx";

export type Entry = OutputOf<"getRegisterEntry">;

/** Such as "3 erased, 1 on hold". It is empty before the first pass. */
export function outcomesInWords(people: Entry["people"]): string {
  return peopleInWords(countOutcomes(people));
}

export function Due({ entry: { dueAt, overdue, regime, extension, request } }: { entry: Entry }): ReactNode {
  if (dueAt === undefined) return "No deadline";
  return (
    <Group component="span" display="inline-flex" gap={6} wrap="nowrap">
      <Day at={dueAt} />
      {overdue ? (
        <Badge component="span" color="red">
          {isOpen(request) ? "Overdue" : "Was late"}
        </Badge>
      ) : (
        <Badge component="span" color="gray">
          {extension ? "Extended" : regime.toUpperCase()}
        </Badge>
      )}
    </Group>
  );
}

export function ExtendButton({ entry: { request, dueAt, extension, overdue } }: { entry: Entry }): ReactNode {
  if (!useMay()("extendDeadline") || dueAt === undefined || extension || !isOpen(request)) return null;
  return (
    <ActionButton
      label="Extend deadline"
      title="Extend the deadline?"
      confirm="Extend"
      run={({ notified }) =>
        call("extendDeadline", { store: request.store, request: request.id, notifiedAt: timeOf(notified) })
      }
    >
      <Text>A request can be extended once. Forgetgate does not tell the person, so you must.</Text>
      <TextInput
        name="notified"
        type="date"
        required={overdue}
        label={overdue ? "The person was told on" : "The person was told on, if not today"}
        description={overdue && "It is overdue, so only a notice given before the due date extends it."}
      />
    </ActionButton>
  );
}
