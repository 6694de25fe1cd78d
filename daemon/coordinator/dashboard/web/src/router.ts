import { type Query, withQuery } from "./api";
import { Signal } from "./signal";

/** What follows the `#`. */
export interface Address {
  path: string;
  query: URLSearchParams;
}

export interface PageProps {
  /** What the route's `:id` matched. Empty if it has none. */
  id: string;
  query: URLSearchParams;
}

function readAddress(): Address {
  const [path, ...query] = location.hash.slice(1).split("?");
  return { path: path || "/", query: new URLSearchParams(query.join("?")) };
}

export const address = new Signal(readAddress());
addEventListener("hashchange", () => address.set(readAddress()));

/** The link to a page, such as `href("/jobs", { state: "failed" })`. */
export function href(path: string, query?: Query): string {
  return `#${withQuery(path, query)}`;
}

export function navigate(link: string): void {
  location.hash = link;
}

/** Goes to `link` and leaves the present address out of the history. */
export function redirect(link: string): void {
  history.replaceState(null, "", link);
  address.set(readAddress());
}

/** The `:id` of `pattern` in `path`: empty if it has none, and null if they do not match. */
export function matchPath(pattern: string, path: string): string | null {
  const match = new RegExp(`^${pattern.replace(":id", "([\\w.+-]+)")}/?$`).exec(path);
  return match ? (match[1] ?? "") : null;
}
