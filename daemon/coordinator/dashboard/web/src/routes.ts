import type { ComponentType } from "preact";
import { fleetRoutes } from "./fleet/routes";
import type { PageProps } from "./router";
import type { Scope } from "./session";

export interface Route {
  /** May hold one `:id`. */
  path: string;
  page: ComponentType<PageProps>;
  /** What a visitor needs to see the page; `read` by default. */
  scope?: Scope;
  /** Its name in the navigation, and the key that opens it after `g`. */
  tab?: { title: string; key: string };
}

export const routes: Route[] = [
  ...fleetRoutes,
];
