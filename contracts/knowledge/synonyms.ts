import { z } from "zod";

const GROUP = 'write each group as a list of its words, such as ["PTO", "annual leave"]';

const Synonym = z
  .string("write a word or a phrase in quotes")
  .max(100, "is longer than 100 characters")
  .regex(/[\p{L}\p{N}]/u, "has no letter or digit");

/** Each group is some words or phrases that mean one thing. */
export const SynonymGroups = z
  .array(z.array(Synonym, GROUP).min(2, "a group needs two words or more").max(50, "has more than 50 words"), GROUP)
  .max(50_000, "has more than 50,000 groups");
export type SynonymGroups = z.infer<typeof SynonymGroups>;
