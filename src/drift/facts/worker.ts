import { parentPort } from 'node:worker_threads';
import { warmUp } from '../../syntax/parse.ts';
import { type Extract, extract } from './extract.ts';

const ready = warmUp(true);

parentPort?.on('message', async (files: [path: string, text: string][]) => {
  await ready;
  const extracts: Extract[] = [];
  for (const [path, text] of files) extracts.push(await extract(path, text));
  parentPort?.postMessage(extracts);
});
