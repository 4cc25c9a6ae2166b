import { serve } from '../serve.ts';
import { backupTargets } from './backups.ts';
import { fileTargets } from './files.ts';
import { scriptTargets } from './scripts.ts';
import { tracingTargets } from './tracing.ts';
import { valueTargets } from './values.ts';
import { wireTargets } from './wire.ts';

serve({
  ...wireTargets,
  ...valueTargets,
  ...scriptTargets,
  ...fileTargets,
  ...tracingTargets,
  ...(await backupTargets()),
});
