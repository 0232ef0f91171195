import { Alert, Group, Text, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useCall } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { ActionButton } from "../parts/action-dialog.tsx";
import { count } from "../parts/format.ts";
import { Panel } from "../parts/layout.tsx";
import { remedying } from "../parts/local-remedy.ts";
import { Failure } from "../parts/states.tsx";
import { Name } from "../parts/values.tsx";
import { isOpen, RequestLink } from "../requests/status.tsx";
import { useMay, useStore } from "../session/session.ts";
import type { History } from "./standing.ts";

interface Change {
  readonly title: string;
  readonly followUps?: readonly string[];
}

interface ChangeProps {
  readonly who: string;
  readonly onDone: (change: Change) => void;
}

const IDENTIFIER = { autoComplete: "off", spellCheck: false, required: true };

/** Lets a typing mistake show before a merge, which cannot be undone. */
function OtherPerson({ who }: { who: string }): ReactNode {
  const { data, error } = useCall("listAbout", { store: useStore(), who, limit: 3 });
  if (!data) return <Failure error={error} />;
  if (data.items.length === 0) return <Text>The store lists nothing under that identifier.</Text>;
  return (
    <Text>
      That person has {data.next ? "more than " : ""}
      {count(data.items.length, "revision")}: <Name>{data.items.map(({ id }) => id).join(", ")}</Name>
    </Text>
  );
}

function Merge({ who, onDone }: ChangeProps): ReactNode {
  const store = useStore();
  const [looked, setLooked] = useState("");
  return (
    <ActionButton
      label="Merge with someone…"
      title="Make two people one"
      confirm="Merge them"
      irreversible={{ word: "merge", warning: "From now on an erasure, a hold or an export of either covers both." }}
      run={({ other = "" }) =>
        call("mergePeople", { store, who, other }).catch(
          remedying({
            unknown_subject: "A merge joins two people whom the store knows. Use “Add an identifier” for a new one.",
          }),
        )
      }
      onDone={({ followUps }) => onDone({ title: "The two people are one now", followUps })}
    >
      <TextInput
        {...IDENTIFIER}
        name="other"
        label="The other person’s identifier"
        onChange={() => setLooked("")}
        onBlur={({ target }) => setLooked(target.value.trim())}
      />
      {looked && <OtherPerson who={looked} />}
    </ActionButton>
  );
}

function AddAlias({ who, onDone }: ChangeProps): ReactNode {
  const store = useStore();
  return (
    <ActionButton
      label="Add an identifier…"
      title="Add an identifier"
      confirm="Add it"
      run={({ alias = "" }) =>
        call("addAliases", { store, who, aliases: [alias] }).catch(
          remedying({
            alias_taken: "If they are one person, merge them. Otherwise look up that identifier, and free it first.",
            subject_erased: "An erasure barred it. If they have signed up again, the application readmits it.",
          }),
        )
      }
      onDone={({ followUps }) => onDone({ title: "The identifier stands for this person now", followUps })}
    >
      <TextInput {...IDENTIFIER} name="alias" label="Another email address, phone number or user id of theirs" />
    </ActionButton>
  );
}

function Unalias({ who, onDone, history }: ChangeProps & { history: History | undefined }): ReactNode {
  const store = useStore();
  const undecided = history?.entries.filter(
    ({ request }) => request.kind === "forget" && isOpen(request) && !request.approval,
  );
  return (
    <ActionButton
      label="Free this identifier…"
      title="Take this identifier from its person?"
      confirm="Free it"
      run={(_fields, idempotencyKey) =>
        call("unalias", { store, who }, { idempotencyKey }).catch(
          remedying({ last_identifier: "Give them another first, with “Add an identifier”. Or erase them." }),
        )
      }
      onDone={() => onDone({ title: "The identifier is free. Its person keeps their data under their other ones." })}
    >
      <Text>
        <Name>{who}</Name> will stand for nobody, and can pass to someone else. The person keeps all their data and
        their other identifiers. Nothing is erased.
      </Text>
      {undecided?.length !== 0 && (
        <Alert color="yellow" title="Decide any open erasure first">
          One that is not yet approved applies to whoever has the identifier at its approval.
        </Alert>
      )}
    </ActionButton>
  );
}

/** `history` is absent for a caller who may not see it. */
export function IdentifiersPanel({ who, history }: { who: string; history: History | undefined }): ReactNode {
  const store = useStore();
  const [change, setChange] = useState<Change>();
  const isPresent = history === undefined || history.status === "present";
  if (!useMay()("mergePeople") || !(isPresent || change)) return null;
  return (
    <Panel title="Identifiers" about="The store keeps only a hash of each, so it cannot list a person’s other ones.">
      {change && (
        <Alert color={change.followUps?.length ? "yellow" : "green"} title={change.title} role="status">
          {change.followUps?.map((id) => (
            <Text key={id}>
              An earlier erasure missed this person, so <RequestLink request={{ store, id }} /> now awaits approval.
            </Text>
          ))}
        </Alert>
      )}
      {isPresent && (
        <Group gap="xs">
          <AddAlias who={who} onDone={setChange} />
          <Merge who={who} onDone={setChange} />
          <Unalias who={who} onDone={setChange} history={history} />
        </Group>
      )}
    </Panel>
  );
}
