import { noise } from "../../noise.ts";
import { MEMORY_BYTES, type Memory } from "./sides.ts";

const PER_PERSON = 50;
const PEOPLE_AT_ONCE = 20;

/** Saves of people who take turns, and are each new to the store at their first of fifty. */
export function newMemories(name: string, length: number): Memory[] {
  return Array.from({ length }, (_, index) => {
    const round = Math.floor(index / (PER_PERSON * PEOPLE_AT_ONCE));
    const person = `${name}-${round * PEOPLE_AT_ONCE + (index % PEOPLE_AT_ONCE)}`;
    const id = `${person}/memory-${index}`;
    return { id, person: `${person}@example.com`, content: noise(id, MEMORY_BYTES) };
  });
}
