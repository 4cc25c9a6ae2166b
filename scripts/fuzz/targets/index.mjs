import { serve } from '../serve.mjs';
import { backupTargets } from './backups.mjs';
import { fileTargets } from './files.mjs';
import { scriptTargets } from './scripts.mjs';
import { valueTargets } from './values.mjs';
import { wireTargets } from './wire.mjs';

serve({ ...wireTargets, ...valueTargets, ...scriptTargets, ...fileTargets, ...(await backupTargets()) });
