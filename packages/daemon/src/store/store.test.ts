import { expect, test } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { Store } from './store.ts';

test('a batch is stored as it stood when written, and a start loads only the open tables', async () => {
  const dir = scratchDir();
  const store = await Store.open(dir);
  const value = { name: 'b' };
  const keys = ['kept', 'gone'].map((key) => ({ table: 'member', key, value }));
  const written = store.write([...keys, { table: 'closedJob', key: '1', value }]);
  value.name = 'changed';
  await written;
  await store.write([{ table: 'member', key: 'gone' }]);
  await store.close();

  const reopened = await Store.open(dir);
  const records = await reopened.loadOpenRecords();
  await reopened.close();
  expect([[...records.member], records.closedJob]).toEqual([[['kept', { name: 'b' }]], undefined]);
});
