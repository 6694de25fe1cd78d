import { apiUrl } from "../api";
import { Card, StateIcon } from "../components";
import { formatBytes, formatDuration, words } from "../format";
import type { Job } from "../jobs/messages";
import { logLink } from "./diagnosis";
import { type Architecture, architecturesOf } from "./mistakes";

function Tile({ job, architecture }: { job: Job; architecture: Architecture }) {
  const { name, errors, seconds, cached } = architecture;
  const [error] = errors;
  const built = seconds > 0 ? `Built in ${formatDuration(seconds)}` : "Built";
  const success = cached ? "From the cache" : built;
  return (
    <a class={`tile tone-${error ? "bad" : "good"}`} href={logLink(job, error?.log_line ?? null)}>
      <strong class="mono">
        <StateIcon state={error ? "failed" : "succeeded"} /> {name}
      </strong>
      <span class="small">{error ? words(error.category) : success}</span>
    </a>
  );
}

export function Architectures({ job }: { job: Job }) {
  const all = architecturesOf(job);
  if (all.length === 0) return null;
  const built = all.filter(({ errors }) => errors.length === 0).length;
  return (
    <Card title="Architectures" aside={`${built} of ${all.length} built`}>
      <div class="tiles">
        {all.map((architecture) => (
          <Tile job={job} architecture={architecture} />
        ))}
      </div>
    </Card>
  );
}

export function Artifacts({ job: { id, artifacts } }: { job: Job }) {
  if (artifacts.length === 0) return null;
  const url = (path: string) =>
    apiUrl(`jobs/${id}/artifacts/${path.split("/").map(encodeURIComponent).join("/")}`);
  const total = artifacts.reduce((sum, { size }) => sum + size, 0);
  return (
    <Card title="Artifacts" aside={formatBytes(total)} flush>
      <div class="scrolling">
        {artifacts.map(({ path, size, sha256 }) => (
          <div class="list-row">
            <a class="mono wrap" href={url(path)} title={`SHA-256 ${sha256}`} download>
              {path}
            </a>
            <span class="muted small nowrap">{formatBytes(size)}</span>
          </div>
        ))}
      </div>
    </Card>
  );
}
