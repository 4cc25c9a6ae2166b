import type { VNode } from 'preact';

export function SignedOut({ notice }: { notice: string | undefined }): VNode {
  return (
    <main class="signed-out">
      <div class="card">
        <img src="icon.svg" alt="" width={44} height={44} />
        <h1>Sign in to Intertie</h1>
        {notice && <p role="alert">{notice}</p>}
        <p>Run this where you submit jobs, and open the link that it prints.</p>
        <pre>intertie dashboard</pre>
      </div>
    </main>
  );
}
