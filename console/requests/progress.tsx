import { Group, Loader, Stack, Text, ThemeIcon } from "@mantine/core";
import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { isDeletionPass } from "../../lib/forget/requests/deletion-policy.ts";
import type { Request } from "./status.tsx";

interface Step {
  readonly label: string;
  readonly about: string;
  readonly during: readonly Request["status"][];
}

const PREVIEW: Step = { label: "Preview", about: "Changes nothing", during: ["previewing"] };
const APPROVAL: Step = { label: "Approval", about: "A person or a policy", during: ["awaiting"] };
const COPY: Step = { label: "Copy and verify", about: "The store stays open", during: ["approved", "running"] };
const RETIRE: Step = { label: "Retire and switch", about: "Point of no return", during: [] };
const DISPOSE: Step = { label: "Dispose", about: "Old copies are deleted", during: ["disposing"] };
const CHECK: Step = { label: "Check", about: "No old copy is left", during: ["disposing"] };

/** A request that turns out to have nothing to do skips some, and they must not be ticked. */
function stepsOf(request: Request): Step[] {
  const { kind, status, approval, results } = request;
  const isPast = status === "disposing" || status === "complete";
  const replaces = !isPast || results.some(({ verified }) => verified);
  const opening =
    kind === "forget" && !isDeletionPass(request) ? [PREVIEW, ...(approval || !isPast ? [APPROVAL] : [])] : [];
  return replaces ? [...opening, COPY, ...(kind === "forget" ? [RETIRE] : []), DISPOSE] : [...opening, CHECK];
}

/** Shown while a request is on its way, or has gone all the way. */
export function Progress({ request }: { request: Request }): ReactNode {
  const { status, blocker } = request;
  const steps = stepsOf(request);
  const current = status === "complete" ? steps.length : steps.findIndex(({ during }) => during.includes(status));
  if (current < 0) return null;
  return (
    <ol className="panel steps" aria-label="Steps">
      {steps.map(({ label, about }, index) => (
        <Group component="li" key={label} gap="xs" wrap="nowrap" aria-current={index === current && "step"}>
          <ThemeIcon
            radius="xl"
            size={26}
            fz="xs"
            color={index > current ? "gray" : "blue"}
            variant={index === current ? "filled" : "light"}
          >
            {index < current ? <Check size={15} aria-label="Done" /> : index + 1}
          </ThemeIcon>
          <Stack gap={0}>
            <Text fw={index === current ? 650 : 450}>{label}</Text>
            <Text size="xs" c="dimmed">
              {about}
            </Text>
          </Stack>
          {index === current && status !== "awaiting" && !blocker && <Loader size={14} />}
        </Group>
      ))}
    </ol>
  );
}
