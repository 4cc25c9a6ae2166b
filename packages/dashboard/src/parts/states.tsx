import type { ComponentChildren, VNode } from 'preact';
import type { Polled } from '../polling.ts';
import type { Tone } from '../tone.ts';

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return (
    <p class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      {children}
    </p>
  );
}

/** The gateway's messages put commands between backticks. */
export function Message({ text }: { text: string }): VNode {
  return <>{text.split('`').map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part))}</>;
}

interface LoadedProps<Value> {
  polled: Polled<Value>;
  children(value: Value): ComponentChildren;
}

export function Loaded<Value>({ polled: { value, apiError }, children }: LoadedProps<Value>): VNode {
  if (value !== undefined) return <>{children(value)}</>;
  if (apiError === undefined) return <div class="loading" role="status" aria-label="Loading" />;
  return (
    <Empty title="This cannot be shown">
      <Message text={apiError} />
    </Empty>
  );
}
