import type { SiteInfo } from '@intertie/api';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { gateway } from './gateway.ts';
import { Empty, Loaded, Notice } from './parts/states.tsx';
import { TopBar } from './parts/top-bar.tsx';
import { isAnswering, usePolling } from './polling.ts';
import { href, route } from './route.ts';
import { enterView } from './scroll-restoration.ts';
import { session } from './session.ts';
import { JobView } from './views/job.tsx';
import { JobsView } from './views/jobs.tsx';
import { Overview } from './views/overview.tsx';
import { PeerView } from './views/peer.tsx';
import { PeersView } from './views/peers.tsx';
import { PredictionsView } from './views/predictions.tsx';
import { SignedOut } from './views/signed-out.tsx';
import { SlurmJobView } from './views/slurm-job.tsx';
import { SlurmJobsView } from './views/slurm-jobs.tsx';
import { TaskView } from './views/task.tsx';

const DRAIN_NOTICES = {
  guests: 'This site is draining, and takes no new guests.',
  all: "This site is draining, and starts no tasks. Its users' tasks go to partners, or wait.",
};

function View({ path, site }: { path: string[]; site: SiteInfo }): VNode {
  const [section, id, , index] = path;
  if (section === undefined) return <Overview site={site} />;
  if (section === 'peers') return id ? <PeerView name={id} /> : <PeersView />;
  if (section === 'predictions') return <PredictionsView />;
  if (section === 'slurm') return id ? <SlurmJobView id={id} /> : <SlurmJobsView />;
  if (section === 'jobs' && id) return index ? <TaskView id={id} index={index} /> : <JobView id={id} />;
  if (section === 'jobs') return <JobsView />;
  return (
    <Empty title="There is no such page">
      <a href={href([])}>Go to the overview</a>
    </Empty>
  );
}

function SignedIn({ linkFailure }: { linkFailure: string | undefined }): VNode {
  const { path } = route.value;
  const isLive = isAnswering.value;
  const site = usePolling(gateway.site, []);
  const main = useRef<HTMLElement>(null);
  const address = href(path);
  const shownAddress = useRef(address);

  useEffect(() => {
    document.title = [path.join(' '), site.value?.name, 'Intertie'].filter(Boolean).join(' · ');
  }, [address, site.value?.name]);

  useLayoutEffect(() => {
    if (shownAddress.current === address || !main.current) return;
    shownAddress.current = address;
    return enterView(main.current);
  }, [address]);

  return (
    <>
      <button type="button" class="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <TopBar site={site.value} section={path[0] ?? ''} isLive={isLive} />
      <main ref={main} tabIndex={-1} class={isLive ? undefined : 'stale'}>
        {linkFailure && (
          <Notice tone="bad">
            {linkFailure} This browser is still signed in{site.value && ' as '}
            {site.value && <strong>{site.value.user}</strong>}. For a new link, run{' '}
            <code>intertie dashboard</code>.
          </Notice>
        )}
        {!isLive && (
          <Notice tone="bad">
            The gateway does not answer. This is how things last stood, and the page keeps trying.
          </Notice>
        )}
        {site.value?.drain && <Notice tone="warn">{DRAIN_NOTICES[site.value.drain]}</Notice>}
        {site.value?.backend.problem && (
          <Notice tone="warn">This site can start nothing just now: {site.value.backend.problem}</Notice>
        )}
        <Loaded polled={site}>{(value) => <View key={address} path={path} site={value} />}</Loaded>
      </main>
    </>
  );
}

export function App(): VNode {
  const { secret, notice } = session.value;
  // A new session may be another user's, so nothing of the last one is kept.
  return secret ? <SignedIn key={secret} linkFailure={notice} /> : <SignedOut notice={notice} />;
}
