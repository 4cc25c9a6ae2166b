import type { BackendDefinition } from '../backend/definition.ts';
import { sandboxProblem } from '../runtime/bubblewrap.ts';
import { type ProcessSections, resourcesSection } from './config.ts';
import { openProcessBackend } from './open.ts';

export const processBackend: BackendDefinition<ProcessSections> = {
  kind: 'process',
  summary: 'this machine',
  sections: { resources: resourcesSection },
  open: openProcessBackend,
  async warningAtInit(): Promise<string | undefined> {
    const problem = await sandboxProblem();
    return problem && `It will take no guests, and run no tasks but its administrator's, since ${problem}.`;
  },
};
