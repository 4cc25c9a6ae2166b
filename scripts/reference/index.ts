// Writes the reference pages from the definitions of the commands and of the configuration.
import { writeFileSync } from 'node:fs';
import { commandsPage } from './commands.ts';
import { configurationPage } from './configuration.ts';

const DIR = new URL('../../docs/reference/', import.meta.url);

writeFileSync(new URL('commands.md', DIR), commandsPage());
writeFileSync(new URL('configuration.md', DIR), configurationPage());
