import type { ComponentChildren, VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { type Size, useSize } from '../size.ts';

/** Takes the room that the layout gives it, and says how much that is, so that text is never shrunk. */
export function Canvas({ kind, children }: { kind: string; children(size: Size): ComponentChildren }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const size = useSize(box);
  return (
    <div ref={box} class={`canvas ${kind}`}>
      {size && children(size)}
    </div>
  );
}
