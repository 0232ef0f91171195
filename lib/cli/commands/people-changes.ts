import type { Command } from "commander";
import type { LinkedPerson } from "../../client/methods/people.ts";
import { at } from "../../kernel/common/collections.ts";
import { type NamedRevision, revisions } from "../input/arguments.ts";
import type { Session } from "../input/session.ts";

function printLinked(session: Session, { followUps, ...person }: LinkedPerson, done: string): void {
  session.result({ person, followUps }, () => [
    done,
    ...followUps.flatMap((id) => [
      `An earlier erasure missed this person. Follow-up request ${id} asks for their erasure.`,
      `Next: forgetgate approve ${id}`,
    ]),
  ]);
}

/** The subcommands of `people` that change who an identifier or a revision stands for. */
export function addPeopleChanges(people: Command, session: Session): void {
  people
    .command("alias <store> <who> <aliases...>")
    .description("make other identifiers stand for a person; with --readmit, for someone who signs up again")
    .option("--readmit", "accept aliases that are barred, as in: people alias STORE NEW_USER_ID ADDRESS --readmit")
    .action(async (name: string, who: string, aliases: string[], options: { readmit?: boolean }) => {
      const linked = await (await session.store(name)).alias(who, aliases, options);
      printLinked(session, linked, `${who} is also known as ${aliases.join(", ")}.`);
    });

  people
    .command("unalias <store> <identifier>")
    .description("free an address or a number for someone else; its person keeps their data")
    .action(async (name: string, identifier: string) => {
      await (await session.store(name)).unalias(identifier);
      session.result({}, () => [`${identifier} stands for nobody now. Its earlier owner keeps their data.`]);
    });

  people
    .command("merge <store> <who> <other>")
    .description("make two people one, for erasures, holds and exports; this cannot be undone")
    .action(async (name: string, who: string, other: string) => {
      printLinked(session, await (await session.store(name)).merge(who, other), `${who} and ${other} are one person.`);
    });

  people
    .command("readmit <store> <who>")
    .description("make a barred identifier a person of its own; for a new sign-up, use alias --readmit")
    .option("--own-person", "accept an identifier that was linked to another when it was erased")
    .action(async (name: string, who: string, options: { ownPerson?: boolean }) => {
      const person = await (await session.store(name)).readmit(who, options);
      session.result({ person }, () => [
        `Data about ${who} can be saved. What was erased stays erased.`,
        `If they also have an account under another id, join the two: forgetgate people merge ${name} USER_ID WHO`,
      ]);
    });

  people
    .command("attribute")
    .argument("<store>")
    .argument("<id@digest>", "a revision, as `people unattributed` lists it", (text) => at(revisions(text), 0))
    .argument("<who...>")
    .description("make a stored revision about these people, so that their erasure reaches it")
    .action(async (name: string, reference: NamedRevision, about: string[]) => {
      await (await session.store(name)).attribute(reference, about);
      session.result({ reference }, () => [`${reference.id} is about ${about.join(", ")}.`]);
    });
}
