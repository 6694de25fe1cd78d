import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { Tone } from "./badge";

interface PageHeaderProps {
  /** Also names the browser's tab. */
  title: string;
  badge?: ComponentChildren;
  subtitle?: ComponentChildren;
  /** The page's actions. */
  children?: ComponentChildren;
}

export function PageHeader({ title, badge, subtitle, children }: PageHeaderProps) {
  useEffect(() => {
    document.title = `${title} · kernelfarm`;
  }, [title]);
  return (
    <header class="page-header row">
      <div>
        <div class="row">
          <h1>{title}</h1>
          {badge}
        </div>
        {subtitle && <p class="muted">{subtitle}</p>}
      </div>
      <div class="row">{children}</div>
    </header>
  );
}

interface CardProps {
  title?: string;
  /** Shown opposite the title. */
  aside?: ComponentChildren;
  /** No padding, for a table or a list. */
  flush?: boolean;
  children: ComponentChildren;
}

export function Card({ title, aside, flush, children }: CardProps) {
  return (
    <section class="card" aria-label={title}>
      {title && (
        <header class="row">
          <h2>{title}</h2>
          <div class="row muted small">{aside}</div>
        </header>
      )}
      {flush ? children : <div class="card-body">{children}</div>}
    </section>
  );
}

/** One entry of a `<dl class="facts">`. Left out if it has no value. */
export function Fact({ name, children }: { name: string; children: ComponentChildren }) {
  if (!children) return null;
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

export function Meter({ fraction, label, tone }: { fraction: number; label: string; tone?: Tone }) {
  const percent = Math.round(100 * Math.min(Math.max(fraction || 0, 0), 1));
  return (
    <div
      class={`meter tone-${tone ?? "busy"}`}
      role="progressbar"
      aria-label={label}
      aria-valuenow={percent}
    >
      <div style={{ width: `${percent}%` }} />
    </div>
  );
}
