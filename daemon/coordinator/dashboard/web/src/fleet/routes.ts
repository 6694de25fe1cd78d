import "./fleet.css";
import type { Route } from "../routes";
import { AuditPage } from "./audit";
import { InvocationPage, InvocationsPage } from "./invocations";
import { RolloutPage } from "./rollout";
import { RolloutsPage } from "./rollouts";
import { SdksPage } from "./sdks";
import { WorkerPage } from "./worker";
import { WorkersPage } from "./workers";

export const fleetRoutes: Route[] = [
  { path: "/workers", page: WorkersPage, tab: { title: "Workers", key: "w" } },
  { path: "/workers/:id", page: WorkerPage },
  { path: "/sdks", page: SdksPage, tab: { title: "SDKs", key: "s" } },
  { path: "/rollouts", page: RolloutsPage, tab: { title: "Rollouts", key: "r" } },
  { path: "/rollouts/:id", page: RolloutPage },
  {
    path: "/invocations",
    page: InvocationsPage,
    scope: "invoke",
    tab: { title: "Invocations", key: "i" },
  },
  { path: "/invocations/:id", page: InvocationPage, scope: "invoke" },
  { path: "/audit", page: AuditPage, scope: "admin", tab: { title: "Audit", key: "a" } },
];
