import { Button, Group, NativeSelect, Stack, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { columnLetters } from "../../lib/features/people-list/files/sheet.ts";
import type { ListOptions } from "../../lib/features/people-list/options.ts";
import { parseRows } from "../../lib/features/people-list/row-numbers.ts";
import { leftOutInWords } from "../../lib/features/people-list/words.ts";
import { hasCode } from "../../lib/kernel/errors/errors.ts";
import { call } from "../api/transport.ts";
import { FileDrop } from "../parts/file-drop.tsx";
import { count } from "../parts/format.ts";
import { Failure } from "../parts/states.tsx";
import { Name } from "../parts/values.tsx";
import { useStore } from "../session/session.ts";
import { base64Of, LIST_FILE_TYPES } from "./list-file.ts";
import { throwWithSettings } from "./list-remedy.ts";

export type PeopleList = OutputOf<"readPeopleList">;

const ENCODINGS = [
  { value: "utf-8", label: "utf-8" },
  { value: "windows-1252", label: "windows-1252 (Excel’s CSV)" },
  { value: "utf-16le", label: "utf-16le (Unicode text)" },
];
const HIDDEN = [
  { value: "", label: "Ask me" },
  { value: "skip", label: "Skip them" },
  { value: "include", label: "Include them" },
];

/** Every choice fits one file only. Kept for the next, it would misread that file or leave out other people. */
const BLANK = { column: "", sheet: "", encoding: "utf-8", hidden: "", skipRows: "", takeRows: "" };
type Settings = typeof BLANK;

function optionsOf({ column, sheet, encoding, hidden, skipRows, takeRows }: Settings): ListOptions {
  return {
    column: column.trim() || undefined,
    sheet: sheet || undefined,
    encoding,
    hidden: (hidden || undefined) as ListOptions["hidden"],
    skipRows: skipRows.trim() ? parseRows(skipRows) : undefined,
    takeRows: takeRows.trim() ? parseRows(takeRows) : undefined,
  };
}

function Reading({ file, list }: { file: File; list: PeopleList }): ReactNode {
  return (
    <Stack role="status" gap={2}>
      <Text>
        <Name>{file.name}</Name> has {count(list.people.length, "identifier")} in column {columnLetters(list.column)}
        {list.duplicates.length > 0 && `, and ${count(list.duplicates.length, "repeat")}`}.
      </Text>
      {leftOutInWords(list).map((line) => (
        <Text key={line} className="name">
          {line}
        </Text>
      ))}
    </Stack>
  );
}

export function ListUpload({ onList }: { onList: (list?: PeopleList) => void }): ReactNode {
  const store = useStore();
  const [file, setFile] = useState<File>();
  const [settings, setSettings] = useState(BLANK);
  const list = useMutation({
    mutationFn: async (given: { file: File; settings: Settings }) =>
      call("readPeopleList", { store, ...optionsOf(given.settings), base64: await base64Of(given.file) }).catch(
        throwWithSettings,
      ),
  });
  const read = (chosen: File, changes: Partial<Settings> = {}): void => {
    const changed = { ...settings, ...changes };
    setFile(chosen);
    setSettings(changed);
    onList();
    list.mutate({ file: chosen, settings: changed }, { onSuccess: (result) => onList(result) });
  };
  const field = (name: keyof Settings): { value: string; onChange(event: { target: { value: string } }): void } => ({
    value: settings[name],
    onChange({ target }) {
      setSettings({ ...settings, [name]: target.value });
      // What was read with other settings must not be filed. A refusal stays, since it says what to enter.
      if (!list.isError) list.reset();
      onList();
    },
  });
  return (
    <Stack>
      <FileDrop
        label="Choose a list"
        hint="Or drop a CSV or xlsx file here. It is not kept, so keep it yourself to get each row's outcome."
        accept={LIST_FILE_TYPES}
        onFile={(chosen) => read(chosen, file ? BLANK : {})}
      />
      <form
        autoComplete="off"
        onSubmit={(event) => {
          event.preventDefault();
          if (file) read(file);
        }}
      >
        <Group align="end" gap="xs">
          <TextInput label="Column" placeholder="Its header or letter" {...field("column")} />
          <TextInput label="Sheet" placeholder="The one with people" {...field("sheet")} />
          <NativeSelect label="Encoding" data={ENCODINGS} {...field("encoding")} />
          {file && (
            <>
              <NativeSelect label="Hidden rows, columns, sheets" data={HIDDEN} {...field("hidden")} />
              <TextInput label="Skip rows" placeholder="2,7-9" w={110} {...field("skipRows")} />
              <TextInput label="Take rows as they are" placeholder="2,7-9" w={150} {...field("takeRows")} />
            </>
          )}
          <Button type="submit" variant="default" disabled={!file} loading={list.isPending}>
            Read again
          </Button>
        </Group>
      </form>
      <Failure error={list.error} />
      {file && hasCode(list.error, "hidden_people") && (
        <Group gap="xs">
          <Button variant="default" onClick={() => read(file, { hidden: "skip" })}>
            Use only what is displayed
          </Button>
          <Button variant="default" onClick={() => read(file, { hidden: "include" })}>
            Include what is hidden
          </Button>
        </Group>
      )}
      {file && list.data && <Reading file={file} list={list.data} />}
    </Stack>
  );
}
