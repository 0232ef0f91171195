import { Alert, Button, type ButtonProps, Group, Modal, Stack, Text, TextInput } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../api/queries.ts";
import { isUnreachable } from "../api/transport.ts";
import { Failure } from "./states.tsx";

export interface DialogProps<Result> {
  readonly title: string;
  readonly confirm: string;
  readonly disabled?: boolean;
  /** Marks what cannot be undone. It happens only once `word` has been typed. */
  readonly irreversible?: { readonly warning: ReactNode; readonly word: string };
  /** `key` is the same for every attempt with the same fields, so a repeat after a lost reply is harmless. */
  readonly run: (fields: Fields, key: string) => Promise<Result>;
  readonly onDone?: (result: Result) => void;
  readonly children?: ReactNode;
}

/** The named inputs of a form. One that was left empty is absent. */
export type Fields = Readonly<Record<string, string | undefined>>;

export function fieldsOf(form: HTMLFormElement): Fields {
  return Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value) || undefined]));
}

export function ActionDialog<Result>(props: DialogProps<Result> & { onClose: () => void }): ReactNode {
  const { title, confirm, irreversible, run, onDone, onClose, children } = props;
  const [typed, setTyped] = useState("");
  const [key, setKey] = useState(() => crypto.randomUUID());
  const action = useAction(
    (fields: Fields) => run(fields, key),
    (result) => {
      onClose();
      onDone?.(result);
    },
  );
  const isReady = !props.disabled && (!irreversible || typed.trim() === irreversible.word);
  return (
    <Modal opened onClose={onClose} title={title} size={540} padding="lg" closeOnClickOutside={false}>
      <form
        autoComplete="off"
        onChange={() => setKey(crypto.randomUUID())}
        onSubmit={(event) => {
          event.preventDefault();
          if (isReady) action.mutate(fieldsOf(event.currentTarget));
        }}
      >
        <Stack>
          {irreversible && (
            <Alert color="red" icon={<TriangleAlert />} title="This cannot be undone">
              {irreversible.warning}
            </Alert>
          )}
          {children}
          {irreversible && (
            <TextInput
              label={`Type “${irreversible.word}” to confirm`}
              value={typed}
              onChange={(event) => setTyped(event.target.value)}
            />
          )}
          <Failure error={action.error} />
          {isUnreachable(action.error) && <Text>It may have been done, with only the answer lost.</Text>}
          <Group justify="end" gap="xs">
            <Button variant="default" onClick={onClose}>
              Go back
            </Button>
            <Button type="submit" color={irreversible && "red"} disabled={!isReady} loading={action.isPending}>
              {confirm}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}

interface OpenerProps {
  readonly label: string;
  readonly button?: ButtonProps;
  readonly onOpen?: () => void;
}

/** A button that asks first. */
export function ActionButton<Result>(props: DialogProps<Result> & OpenerProps): ReactNode {
  const [opener, setOpener] = useState<HTMLElement>();
  const open = (button: HTMLElement): void => {
    props.onOpen?.();
    setOpener(button);
  };
  const close = (): void => {
    setOpener(undefined);
    opener?.focus();
  };
  return (
    <>
      <Button variant="default" {...props.button} onClick={(event) => open(event.currentTarget)}>
        {props.label}
      </Button>
      {opener && <ActionDialog {...props} onClose={close} />}
    </>
  );
}

export const IN_ROW: ButtonProps = { size: "compact-sm" };
export const PRIMARY: ButtonProps = { variant: "filled" };
export const DESTRUCTIVE: ButtonProps = { variant: "filled", color: "red" };
