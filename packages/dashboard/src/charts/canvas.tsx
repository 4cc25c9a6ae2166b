import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

export interface Size {
  width: number;
  height: number;
}

/** Takes the room that the layout gives it, and says how much that is, so that text is never scaled. */
export function Canvas({ kind, children }: { kind: string; children(size: Size): ComponentChildren }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<Size>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setSize(entry?.contentRect));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  return (
    <div ref={box} class={`canvas ${kind}`}>
      {size && children(size)}
    </div>
  );
}
