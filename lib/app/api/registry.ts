import type { z } from "zod";
import type { Operation } from "./definition/operation.ts";
import * as operations from "./operations/index.ts";

type Operations = typeof operations;

export type OperationName = keyof Operations;
export type InputOf<Name extends OperationName> = z.input<Operations[Name]["input"]>;
export type OutputOf<Name extends OperationName> = z.output<Operations[Name]["output"]>;

export const OPERATIONS: ReadonlyMap<string, Operation> = new Map<string, Operation>(Object.entries(operations));
