import type { StepOrigin } from "../events/events.js";
import type { Wording } from "../team/chat.js";
import type { Role } from "../team/role.js";
import type { JsonSchema } from "../team/workflow.js";

/** Each is served at `/NAME`. */
export const CONSOLE_PAGES = ["ask", "reviews", "runs", "ratings", "roles", "documents", "compare", "report"] as const;
export type ConsolePage = (typeof CONSOLE_PAGES)[number];

export interface Callable {
  name: string;
  description?: string;
  input?: JsonSchema;
}

/** A client, with what its role is granted. */
export interface Identity extends Pick<Role, "may" | "sees" | "knowledge"> {
  client: string;
  role: string;
  team: string;
  hasKnowledge: boolean;
  workflows: Callable[];
  skills: Callable[];
  /** The titles of the workflows that chat offers it. */
  chat: Wording[];
}

export interface GraphNode {
  /** A step's id. One that has not started is not among the run's steps yet. */
  id: string;
  name: string;
  /** The step that it runs inside. Absent at the top of a workflow. */
  parent?: string;
  origin: StepOrigin;
  /** The steps that it waits for. */
  needs: string[];
}

export interface ChainCheck {
  events: number;
  /** The first event that does not verify. */
  fault: { n: number; reason: string } | null;
}
