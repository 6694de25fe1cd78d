import type { ComponentChildren } from "preact";
import type { ApiError } from "../api";
import { capitalize } from "../format";
import type { Live } from "../live";

/** Says that there is nothing here, and how to change that. */
export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <h3>{title}</h3>
      {children && <div class="muted">{children}</div>}
    </div>
  );
}

export function ErrorNotice({ error }: { error: ApiError }) {
  return (
    <div class="notice tone-bad" role="alert">
      <strong>{capitalize(error.message)}</strong>
      {error.hint && <p>{capitalize(error.hint)}</p>}
    </div>
  );
}

interface LoadedProps<Data> {
  live: Live<Data>;
  children: (data: Data) => ComponentChildren;
}

/** Shows the data, or why there is none yet. */
export function Loaded<Data>({ live, children }: LoadedProps<Data>) {
  if (live.error) return <ErrorNotice error={live.error} />;
  if (live.data === undefined) return <div class="loading">Loading…</div>;
  return <>{children(live.data)}</>;
}
