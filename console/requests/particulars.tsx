import { Badge, Group, Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { dateIn, zoneNamed } from "../../lib/features/register/zones.ts";
import { countOutcomes, peopleInWords } from "../../lib/forget/requests/outcome-words.ts";
import { call } from "../api/transport.ts";
import { ActionButton } from "../parts/action-dialog.tsx";
import { dateOf, timeOf } from "../parts/dates.ts";
import { Deadline } from "../parts/values.tsx";
import { useMay } from "../session/session.ts";
import { isOpen } from "./status.tsx";

export type Entry = OutputOf<"getRegisterEntry">;

/** Such as "3 erased, 1 on hold". It is empty before the first pass. */
export function outcomesInWords(people: Entry["people"]): string {
  return peopleInWords(countOutcomes(people));
}

/** A date in the time zone in which its request was filed, so that every reader sees the same one. */
export function FiledDay({ at, timeZone = "UTC" }: { at: number; timeZone: string | undefined }): ReactNode {
  const zone = new Intl.DateTimeFormat("en-GB", { timeZone, timeZoneName: "short" }).formatToParts(at).at(-1)?.value;
  return (
    <time dateTime={dateIn(at, timeZone)} title={new Date(at).toISOString()}>
      <span>{new Date(at).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone })}</span> <span>{zone}</span>
    </time>
  );
}

function dueBadges({ overdue, dueSoon, regime, extension, request }: Entry): [label: string, color: string][] {
  if (overdue) return [[isOpen(request) ? "Overdue" : "Was late", "red"]];
  const period: [string, string] = [extension ? "Extended" : regime.toUpperCase(), "gray"];
  return dueSoon ? [["Due soon", "yellow"], ...(extension ? [period] : [])] : [period];
}

/** With `exact`, it gives the moment at which the last day ends. */
export function Due({ entry, exact }: { entry: Entry; exact?: boolean }): ReactNode {
  const { dueAt, timeZone } = entry;
  if (dueAt === undefined) return "No deadline";
  return (
    <Group component="span" display="inline-flex" gap="0 6px">
      <span>{exact ? <Deadline at={dueAt} /> : <FiledDay at={dueAt} timeZone={timeZone} />}</span>
      {dueBadges(entry).map(([label, color]) => (
        <Badge key={label} component="span" color={color}>
          {label}
        </Badge>
      ))}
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
        call("extendDeadline", {
          store: request.store,
          request: request.id,
          notifiedAt: timeOf(notified),
          timeZone: zoneNamed(),
        })
      }
    >
      <Text>A request can be extended once. Forgetgate does not tell the person, so you must.</Text>
      <TextInput
        name="notified"
        type="date"
        max={dateOf()}
        required={overdue}
        label={overdue ? "The person was told on" : "The person was told on, if not today"}
        description={overdue && "It is overdue, so only a notice given before the due date extends it."}
      />
    </ActionButton>
  );
}
