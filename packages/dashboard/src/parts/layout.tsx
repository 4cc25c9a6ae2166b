import type { ComponentChildren, VNode } from 'preact';

interface CardProps {
  title: string;
  /** The aside is shown beside the title. */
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
  /** The note is shown beside the value. */
  note?: string;
  /** The detail is shown under the value, and says what the figure covers or what its parts are. */
  detail?: string;
}

/** A value longer than this is a name or a phrase, and is set smaller than a figure. */
const FIGURE_CHARS = 11;

/** A tile shows one headline figure, and belongs inside a `<dl class="tiles">`. */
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
