import type { ComponentChildren, VNode } from 'preact';

interface CardProps {
  title: string;
  /** Shown beside the title. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, aside, children }: CardProps): VNode {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

interface HeadingProps {
  title: string;
  /** The views above this one. */
  breadcrumbs?: { label: string; href: string }[];
  children?: ComponentChildren;
}

export function Heading({ title, breadcrumbs, children }: HeadingProps): VNode {
  return (
    <header class="heading">
      {breadcrumbs && (
        <nav aria-label="Breadcrumb">
          {breadcrumbs.map(({ label, href }) => (
            <a key={href} href={href}>
              {label}
            </a>
          ))}
        </nav>
      )}
      <h1>{title}</h1>
      {children}
    </header>
  );
}

interface TileProps {
  label: string;
  value: string;
  /** Shown beside the value. */
  note?: string;
  /** Shown under the value: what the figure covers, or its parts. */
  detail?: string;
}

/** A value longer than this is a name or a phrase, and is set smaller than a figure. */
const FIGURE_CHARS = 11;

/** One headline figure. Tiles stand in a `<dl class="tiles">`. */
export function Tile({ label, value, note, detail }: TileProps): VNode {
  return (
    <div class="card">
      <dt>{label}</dt>
      <dd>
        <strong class={value.length > FIGURE_CHARS ? 'words' : undefined}>{value}</strong> <span>{note}</span>
      </dd>
      {detail && <dd class="detail">{detail}</dd>}
    </div>
  );
}

/** Facts without a value are left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([label, value]) =>
          value && (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
