import { Alert, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { ASKER_ERASED, answerInWords } from "../../lib/features/register/access-words.ts";
import { call } from "../api/transport.ts";
import { ActionButton } from "../parts/action-dialog.tsx";
import { figure } from "../parts/format.ts";
import { Facts, Panel } from "../parts/layout.tsx";
import { Principal } from "../parts/principal.tsx";
import { When } from "../parts/values.tsx";
import { useStore } from "../session/session.ts";
import { FilingFields, filingOf } from "./filing-fields.tsx";
import { type Entry, FiledDay } from "./particulars.tsx";
import { requestPath } from "./status.tsx";

/** For a row of the register. */
export function accessOutcome({ answer, askerErased, askerKnown }: Entry): string {
  if (askerErased) return "1 erased since";
  if (!(answer?.known ?? askerKnown)) return "1 not found";
  return answer?.withheld ? `1 named, ${figure(answer.withheld)} withheld` : "1 named";
}

export function FileAccessButton(): ReactNode {
  const store = useStore();
  const navigate = useNavigate();
  return (
    <ActionButton
      label="File an access request"
      title="File an access request"
      confirm="Enter it in the register"
      run={({ who = "", ...fields }, idempotencyKey) =>
        call("requestAccess", { store, who, ...filingOf(fields) }, { idempotencyKey })
      }
      onDone={(request) => navigate(requestPath(request))}
    >
      <TextInput name="who" label="Who asks for their data" description="An email address or a user id." required />
      <FilingFields regime="gdpr" />
    </ActionButton>
  );
}

export function AccessPanel({ entry }: { entry: Entry }): ReactNode {
  const { request, receivedAt, answer, askerErased, askerKnown } = entry;
  const isOpen = request.status === "open";
  return (
    <Panel title="Answer" about="An access request asks for a copy of a person's data. It erases nothing.">
      {askerErased && (
        <Alert color="yellow" title="An erasure has removed this person from the store">
          {ASKER_ERASED}
        </Alert>
      )}
      {isOpen && !askerKnown && (
        <Alert color="yellow" title="The store knew nobody by this identifier">
          Check its spelling, and whether their data is under another one, before you answer that nothing is held.
        </Alert>
      )}
      <Facts
        facts={{
          Received: <FiledDay at={receivedAt} timeZone={entry.timeZone} />,
          Export: answer ? answerInWords(answer) : isOpen ? "Not made yet" : "None answered it",
          "Data as of": answer && <When at={answer.listedAt} />,
          "Exported by": answer && <Principal id={answer.by} />,
          "Outside copy": answer?.copy && <span className="code">{answer.copy}</span>,
        }}
      />
    </Panel>
  );
}
