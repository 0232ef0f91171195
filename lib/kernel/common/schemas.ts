import { z } from "zod";

// Schemas check shapes. The code that uses a name, a text or a digest checks its rules, with messages of its own.

export const store = z.string().describe("The store's name");

export const digest = z.string().describe("SHA-256, as 64 lowercase hex digits");

export const time = z.number().describe("Milliseconds since the epoch");

export const generation = z.int().min(1);
