import { Alert, Button, Group, Loader, Stack, Text, Title } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { ForgetgateError } from "../../lib/kernel/errors/errors.ts";
import { isUnreachable } from "../api/transport.ts";
import { Remedy } from "./remedy.tsx";

export function Loading(): ReactNode {
  return (
    <Group role="status" justify="center" p="xl" gap="xs">
      <Loader size="xs" />
      <Text c="dimmed">Loading…</Text>
    </Group>
  );
}

export function Empty({ children }: { children: ReactNode }): ReactNode {
  return (
    <Text c="dimmed" ta="center" p="xl">
      {children}
    </Text>
  );
}

export function Failure({ error, retry }: { error: Error | null | undefined; retry?: () => void }): ReactNode {
  if (!error) return null;
  const isRefusal = error instanceof ForgetgateError && ["refused", "forbidden"].includes(error.category);
  const fault = isUnreachable(error) ? "No answer" : "That did not work";
  return (
    <Alert color="red" icon={<CircleAlert />} title={isRefusal ? "Refused" : fault}>
      <Text className="name">{error.message}</Text>
      {error instanceof ForgetgateError && <Remedy error={error} />}
      {retry && (
        <Button variant="default" size="xs" mt="xs" onClick={retry}>
          Try again
        </Button>
      )}
    </Alert>
  );
}

interface Query<Data> {
  readonly data: Data | undefined;
  readonly error: Error | null;
  refetch(): unknown;
}

const mayPass = (error: Error): boolean => error instanceof ForgetgateError && error.category === "failed";

/**
 * Nobody may act on a stale answer, so a refusal replaces it. After a fault that may pass it stays, dimmed and inert,
 * because taking it away would close a dialog that someone is filling in.
 */
export function Loaded<Data>(props: { query: Query<Data>; children: (data: Data) => ReactNode }): ReactNode {
  const { data, error, refetch } = props.query;
  if (data === undefined && !error) return <Loading />;
  return (
    <>
      <Failure error={error} retry={() => refetch()} />
      {data !== undefined && (!error || mayPass(error)) && (
        <div className="loaded" inert={error !== null}>
          {props.children(data)}
        </div>
      )}
    </>
  );
}

export function Crashed(): ReactNode {
  return (
    <Stack component="main" className="narrow-page" align="start">
      <Title size="h3">This page could not be shown</Title>
      <Text>The connection may have dropped, or the console may have been updated.</Text>
      <Button onClick={() => location.reload()}>Reload</Button>
    </Stack>
  );
}
