import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { post, remove } from "./api";
import { refreshEverything } from "./events";

export type Scope = "read" | "submit" | "operate" | "invoke" | "admin" | "enrol";

export interface Session {
  /** The token's name, or null if nobody has signed in. */
  name: string | null;
  scopes: Scope[];
  version: string;
}

export const SessionContext = createContext<Session>({ name: null, scopes: [], version: "" });

export function useSession(): Session {
  return useContext(SessionContext);
}

export function useScope(scope: Scope): boolean {
  return useSession().scopes.includes(scope);
}

/** Exchanges a token for a cookie. The page keeps no copy of either. */
export function signIn(token: string): Promise<Session> {
  return post<Session>("session", {}, { Authorization: `Bearer ${encodeURI(token.trim())}` });
}

export async function signOut(): Promise<void> {
  await remove("session");
  refreshEverything();
}
