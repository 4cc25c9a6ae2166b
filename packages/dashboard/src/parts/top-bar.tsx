import type { SiteInfo } from '@intertie/api';
import type { VNode } from 'preact';
import { loadSetting, saveSetting } from '../local-storage.ts';
import { href } from '../route.ts';
import { signOut } from '../sign-in.ts';
import { Badge } from './indicators.tsx';

const SECTIONS = { '': 'Overview', jobs: 'Jobs', slurm: 'Slurm', peers: 'Peers', predictions: 'Predictions' };

const root = document.documentElement;
root.dataset.theme = loadSetting('theme') ?? 'system';

/** Switching back to the system's own theme follows the system again. */
function switchTheme(): void {
  const other = matchMedia('(prefers-color-scheme: dark)').matches ? 'light' : 'dark';
  root.dataset.theme = root.dataset.theme === other ? 'system' : other;
  saveSetting('theme', root.dataset.theme);
}

interface TopBarProps {
  site: SiteInfo | undefined;
  section: string;
  isLive: boolean;
}

export function TopBar({ site, section, isLive }: TopBarProps): VNode {
  return (
    <header class="top-bar">
      <span class="brand">
        <img src="icon.svg" alt="" width={26} height={26} />
        <span class="product">Intertie</span>
        {site && <span class="site">{site.name}</span>}
      </span>
      <nav aria-label="Sections">
        {Object.entries(SECTIONS).map(([name, label]) => (
          <a key={name} href={href([name])} aria-current={name === section && 'page'}>
            {label}
          </a>
        ))}
      </nav>
      <span class="account">
        <Badge tone={isLive ? 'good' : 'bad'} label={isLive ? 'live' : 'no answer'} />
        <span class="user">{site?.user}</span>
        <button type="button" class="button" aria-label="Switch between light and dark" onClick={switchTheme}>
          <svg viewBox="0 0 16 16" width={14} height={14} aria-hidden="true">
            <circle cx={8} cy={8} r={7} fill="none" stroke="currentColor" stroke-width={1.5} />
            <path d="M8 1a7 7 0 0 1 0 14z" fill="currentColor" />
          </svg>
        </button>
        <button type="button" class="button" onClick={signOut}>
          Sign out
        </button>
      </span>
    </header>
  );
}
