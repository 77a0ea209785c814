import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Identity } from "../../contracts/api/clients.js";
import type { Permission } from "../../contracts/team/role.js";

// Kept for the tab alone, so that a requester and a reviewer can work side by side.
const KEY = "bureau.token";

export function token(): string | null {
  return sessionStorage.getItem(KEY);
}

export function keepToken(value: string): void {
  sessionStorage.setItem(KEY, value);
}

/** Reloads, so that nothing which the client saw stays in memory. */
export function signOut(): void {
  sessionStorage.removeItem(KEY);
  location.replace("/");
}

/** Moves a sign-in link's token out of the address bar. True if there was one. */
export function takeTokenFromAddress(): boolean {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given === null) return false;
  history.replaceState(null, "", location.pathname + location.search);
  keepToken(given);
  return true;
}

export const Me = createContext<Identity>(undefined as never);

export function useMe(): Identity {
  return useContext(Me);
}

export function may(me: Identity, ...anyOf: Permission[]): boolean {
  return anyOf.some((permission) => me.may.includes(permission));
}

export function mayCall({ workflows, skills }: Identity, ...anyOf: string[]): boolean {
  return [...workflows, ...skills].some(({ name }) => anyOf.includes(name));
}

/** Cancelling, retrying and rating are for a run's own client, and for operators. */
export function mayHandle(me: Identity, run: { client: string }): boolean {
  return run.client === me.client || may(me, "operate");
}

export function mayWrite(me: Identity, path: string): boolean {
  return me.knowledge.write.some((folder) => `${path}/`.startsWith(folder.replace(/\/?$/, "/")));
}
