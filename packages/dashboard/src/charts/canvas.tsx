import type { ComponentChildren, VNode } from 'preact';
import { type Size, useSize } from '../size.ts';

/** Fills the space that the layout gives it, and passes that size to the chart, so that text is never scaled down. */
export function Canvas({ kind, children }: { kind: string; children(size: Size): ComponentChildren }): VNode {
  const [box, size] = useSize();
  return (
    <div ref={box} class={`canvas ${kind}`}>
      {size && children(size)}
    </div>
  );
}
