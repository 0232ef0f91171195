// Each id must behave as one value that every call reads or changes at a single moment between its start and its end.
// That is linearizability. This searches for such an order of the calls, and so finds lost updates and stale reads.
import { check } from "../violation.ts";
import { type Delete, isData } from "./deletes.ts";
import type { Item, Model, Save } from "./model.ts";

type Value = Item | undefined;

interface Step {
  readonly label: string;
  readonly from: number;
  readonly to: number;
  /** It may have had no effect. */
  readonly isOptional?: boolean;
  /** The values that it can leave. None, if it cannot happen at this one. */
  readonly after: (value: Value) => readonly Value[];
}

const nameOf = (value: Value | null): string => (value ? `${value.text.trim()}${value.life || ""}` : "none");

function stepsOfSave(
  model: Model,
  { outcomes, item, ifLatest, tries, startedAt: from, acknowledgedAt, quietAt = Infinity, refusedAt }: Save,
): Step[] {
  const to = acknowledgedAt ?? Infinity;
  const label = `save ${nameOf(item ?? outcomes[0])}`;
  const stored = item ? [item] : outcomes;
  if (ifLatest === undefined) {
    // Each try that was under way before the answer may land. A copy that arrives after it may not.
    const other = { label: `${label} again`, from, to: quietAt, isOptional: true, after: () => outcomes };
    return [{ label, from, to, isOptional: !item, after: () => stored }, ...Array(tries - 1).fill(other)];
  }
  const holds = (value: Value): boolean => (value ?? null) === ifLatest;
  const conditional = `${label} if ${nameOf(ifLatest)}`;
  // A repeat cannot tell its own save from another of the same revision. It is then refused, and may have landed.
  const isInDoubt = outcomes.some((life) => model.savesOf(life).length > 1);
  if (refusedAt && !isInDoubt)
    return [{ label: `refuse ${conditional}`, from, to: refusedAt, after: (value) => (holds(value) ? [] : [value]) }];
  return [{ label: conditional, from, to, isOptional: !item, after: (value) => (holds(value) ? stored : []) }];
}

function stepsOfDelete({ deletes }: Model, call: Delete, id: string, revisions: readonly Item[]): Step[] {
  const { names, tries, startedAt: from, acknowledgedAt: to = Infinity, isRefused } = call;
  if (isRefused || !revisions.some((item) => deletes.reaches(call, item))) return [];
  const after = (value: Value) => (names(id) || (value && deletes.reaches(call, value)) ? [undefined] : []);
  const step = { label: names(id) ? "delete" : "cascade", from, to, isOptional: true, after };
  // If a Forget takes what it had found, it counts that as done, and leaves a conditional save that raced with it.
  const isForestalled = revisions.some(({ forgottenAt }) => from < forgottenAt && forgottenAt < to);
  return [{ ...step, isOptional: !names(id) || to === Infinity || isForestalled }, ...Array(tries - 1).fill(step)];
}

function stepsOf(model: Model, id: string): Step[] {
  const revisions = model.where((item) => isData(item) && item.name === id);
  const forget = (item: Item): Step => ({
    label: `forget ${nameOf(item)}`,
    from: item.forgottenAt,
    to: item.forgottenAt,
    after: (value) => [value === item ? undefined : value],
  });
  const reads = model.reads.filter(({ name }) => name === id);
  return [
    ...model.saves.filter(({ outcomes }) => outcomes[0].name === id).flatMap((save) => stepsOfSave(model, save)),
    ...model.deletes.calls.flatMap((call) => stepsOfDelete(model, call, id, revisions)),
    ...revisions.filter(({ forgottenAt }) => forgottenAt).map(forget),
    ...reads.map(({ value: seen, startedAt: from, endedAt: to }) => ({
      label: `get ${nameOf(seen)}`,
      from,
      to,
      after: (value: Value) => (value === seen ? [value] : []),
    })),
  ].sort((a, b) => a.from - b.from);
}

function hasOrder(steps: readonly Step[]): boolean {
  const tried = new Set<string>();
  const search = (left: readonly number[], value: Value): boolean => {
    const deadline = Math.min(...left.map((index) => (steps[index].isOptional ? Infinity : steps[index].to)));
    if (deadline === Infinity) return true;
    if (tried.size === tried.add(`${left} ${value?.digest}`).size) return false;
    const goesNext = (index: number): boolean => {
      const { from, after } = steps[index];
      const rest = left.filter((other) => other !== index && steps[other].to >= from);
      return from <= deadline && after(value).some((next) => search(rest, next));
    };
    return left.some(goesNext);
  };
  return search([...steps.keys()], undefined);
}

export function checkOrders(model: Model): void {
  for (const id of new Set(model.where(isData).map(({ name }) => name))) {
    const steps = stepsOf(model, id);
    const calls = steps.map(({ label, from, to, isOptional }) => `\n  ${from}-${to} ${label}${isOptional ? "?" : ""}`);
    check(hasOrder(steps), "Exact", `no order of the calls explains the values of ${id}${calls.join("")}`);
  }
}
