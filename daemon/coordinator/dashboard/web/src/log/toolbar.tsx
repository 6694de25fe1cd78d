import type { ComponentChildren } from "preact";
import { apiUrl } from "../api";
import { plural } from "../format";
import type { LogSource, Outline } from "./source";
import type { Viewport } from "./viewport";

interface Props {
  source: LogSource;
  outline: Outline;
  viewport: Viewport;
  children: ComponentChildren;
}

export function Toolbar({ source, outline, viewport, children }: Props) {
  const { following, stopFollowing, go } = viewport;
  const isLive = !outline.complete;
  return (
    <div class="log-toolbar">
      {children}
      <span class="log-size">{plural(outline.line_count, "line")}</span>
      <button type="button" class="button" onClick={() => go("start")}>
        Top
      </button>
      <button
        type="button"
        class="button"
        aria-pressed={isLive ? following : undefined}
        onClick={() => (isLive && following ? stopFollowing() : go("end"))}
      >
        {isLive ? "Follow" : "End"}
      </button>
      <a class="button" href={apiUrl(source.path("download"))} download>
        Download
      </a>
    </div>
  );
}
