import { Group, Stack, Text, Title } from "@mantine/core";
import { Fragment, type ReactNode } from "react";

interface Headed {
  readonly title: string;
  readonly about?: ReactNode;
  readonly actions?: ReactNode;
  readonly children?: ReactNode;
}

/** `title` also goes into the browser's history, so it never holds stored text. */
export function Page({ title, badge, about, actions, children }: Headed & { badge?: ReactNode }): ReactNode {
  return (
    <Stack>
      <title>{`${title} · Forgetgate`}</title>
      <Group justify="space-between" align="start" mb={4}>
        <Stack gap={4} flex="1 1 360px" miw={0}>
          <Group gap="sm">
            <Title fz={24} fw={650}>
              {title}
            </Title>
            {badge}
          </Group>
          {about && <Text c="dimmed">{about}</Text>}
        </Stack>
        {actions && (
          <Group gap="xs" maw="100%">
            {actions}
          </Group>
        )}
      </Group>
      {children}
    </Stack>
  );
}

/** With `flush`, the content reaches the edges, as a table should. */
export function Panel({ title, about, actions, flush, children }: Headed & { flush?: boolean }): ReactNode {
  return (
    <section className="panel" aria-label={title}>
      <Group justify="space-between" px="md" py="sm">
        <Stack gap={0} flex="1 1 240px">
          <Title order={2} fz={15} fw={650}>
            {title}
          </Title>
          {about && <Text c="dimmed">{about}</Text>}
        </Stack>
        {actions && (
          <Group gap="xs" maw="100%">
            {actions}
          </Group>
        )}
      </Group>
      {flush ? children : <Stack className="panel-body">{children}</Stack>}
    </section>
  );
}

export function Figure(props: { label: string; value: ReactNode; note?: ReactNode; color?: string }): ReactNode {
  return (
    <Stack className="panel" px="md" py="sm" gap={0}>
      <Text c="dimmed">{props.label}</Text>
      <Text fz={26} fw={650} lh={1.3} c={props.color && `var(--mantine-color-${props.color}-filled)`}>
        {props.value}
      </Text>
      <Text size="xs" c="dimmed">
        {props.note}
      </Text>
    </Stack>
  );
}

/** Labelled values. One that is absent is left out. */
export function Facts({ facts }: { facts: Readonly<Record<string, ReactNode>> }): ReactNode {
  const present = Object.entries(facts).filter(([, value]) => value || value === 0);
  return (
    <dl className="facts">
      {present.map(([label, value]) => (
        <Fragment key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
