import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { size } from '../format.ts';
import { LogTail, MAX_LOG_BYTES } from '../log-tail.ts';
import { Choice } from '../parts/controls.tsx';
import { Card } from '../parts/layout.tsx';
import { Loaded, Notice } from '../parts/states.tsx';
import { usePolling } from '../polling.ts';
import { chosen } from '../route.ts';

const STREAMS = { stdout: 'stdout', stderr: 'stderr' };
const NEAR_END_PX = 24;

/** Keeps to the end as the text grows, unless the reader has scrolled up. */
function LogText({ text }: { text: string }): VNode {
  const box = useRef<HTMLPreElement>(null);
  const isFollowing = useRef(true);
  useLayoutEffect(() => {
    if (isFollowing.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text]);
  return (
    <pre
      ref={box}
      class="log"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isFollowing.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
      }}
    >
      {text}
    </pre>
  );
}

function Log({ id, index, stream }: { id: string; index: number; stream: string }): VNode {
  const tail = useMemo(() => new LogTail(id, index, stream), [id, index, stream]);
  const log = usePolling((signal) => tail.fetchNew(signal), [tail], {
    isFinal: ({ final, isTooLong }) => final || isTooLong,
  });
  const command = `intertie logs ${id} --task ${index}${stream === 'stderr' ? ' --stderr' : ''}`;
  return (
    <Loaded polled={log}>
      {({ text, isTail, isTooLong, final, problem }) => (
        <>
          {problem && <Notice tone="warn">{problem}</Notice>}
          {text && <LogText text={text} />}
          {!text && !problem && <p class="faint">It has printed nothing here{final ? '' : ' so far'}.</p>}
          {isTail && (
            <p class="faint">
              This is the end of {isTooLong ? `its first ${size(MAX_LOG_BYTES)}` : 'it'}.{' '}
              <code>{command}</code> prints it all.
            </p>
          )}
        </>
      )}
    </Loaded>
  );
}

export function LogCard({ id, index, hasFailed }: { id: string; index: number; hasFailed: boolean }): VNode {
  // The stream is chosen when the page opens, so that a log does not change under its reader when the task fails.
  const [firstStream] = useState(hasFailed ? 'stderr' : 'stdout');
  const stream = chosen('log', Object.keys(STREAMS)) ?? firstStream;
  return (
    <Card title="Log" aside={<Choice label="Stream" name="log" options={STREAMS} current={stream} />}>
      <Log key={stream} id={id} index={index} stream={stream} />
    </Card>
  );
}
