import { Button, Group, TextInput } from "@mantine/core";
import { Search } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";

interface SearchProps {
  readonly label: string;
  /** The search in force, which the box shows again after Back. */
  readonly value?: string | undefined;
  readonly onSearch: (text?: string) => void;
}

/** What is searched for stays out of the address, since a browser's history keeps that. */
export function SearchForm({ label, value = "", onSearch }: SearchProps): ReactNode {
  const [typed, setTyped] = useState(value);
  useEffect(() => setTyped(value), [value]);
  return (
    <form
      autoComplete="off"
      onSubmit={(event) => {
        event.preventDefault();
        onSearch(typed || undefined);
      }}
    >
      <Group gap={6} wrap="nowrap">
        <TextInput
          type="search"
          aria-label={label}
          placeholder={label}
          leftSection={<Search size={15} />}
          value={typed}
          onChange={({ target }) => {
            setTyped(target.value);
            if (target.value === "") onSearch();
          }}
        />
        <Button type="submit" variant="default">
          Find
        </Button>
      </Group>
    </form>
  );
}
