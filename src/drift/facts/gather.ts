import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { asset } from '../../assets.ts';
import type { Snapshot } from '../../git/snapshot.ts';
import { isFixture, isTestPath } from '../../patterns/file-roles.ts';
import { anyOf } from '../../patterns/regexp.ts';
import { MAX_SOURCE_CHARS } from '../../syntax/parse.ts';
import { grammarOf } from '../../syntax/registry.ts';
import type { FactCache } from './cache.ts';
import { Corpus } from './corpus.ts';
import { type Extract, extract } from './extract.ts';

const BATCH_BYTES = 256 << 10;
/** Below this, starting threads and optimising the parser cost more than they save. */
const MUCH_BYTES = 1 << 20;
const MOST_THREADS = 3;

const NOT_OWN = anyOf([
  // Other people's code
  /(^|\/)(vendor(ed)?|_vendor|third[-_]?party|node_modules|bower_components|site-packages|\.?venv|\.yarn)\//,
  // What tools write
  /(^|\/)(dist|_*generated_*|\.pawl)\/|^(build|out|target|coverage)\//,
  /[.-]min\.[cm]?js$|\.(bundle|generated|gen|pb|g|[Dd]esigner)\.\w+$|_pb2(_grpc)?\.py$/,
]);

export const isOwn = (path: string): boolean => !NOT_OWN.test(path) && !isFixture(path);
export const isOwnSource = (path: string): boolean => grammarOf(path) !== undefined && isOwn(path);

type Reader = (files: [string, string][]) => Promise<Extract[]>;

const here: Reader = (files) => Promise.all(files.map(([path, text]) => extract(path, text)));

const through =
  (worker: Worker): Reader =>
  async (files) => {
    worker.postMessage(files);
    return (await once(worker, 'message'))[0];
  };

function batchesOf(snapshot: Snapshot, paths: readonly string[]): string[][] {
  const batches: string[][] = [];
  let room = 0;
  for (const path of paths) {
    if (room <= 0) {
      batches.push([]);
      room = BATCH_BYTES;
    }
    batches.at(-1)?.push(path);
    room -= snapshot.size(path) ?? 0;
  }
  return batches;
}

/** The facts of a snapshot's own source. Only blobs that the cache lacks are parsed. */
export async function gather(snapshot: Snapshot, cache: FactCache, needed: boolean): Promise<Corpus> {
  const paths = snapshot.paths.filter(
    (path) => needed && isOwnSource(path) && (snapshot.size(path) ?? 0) <= MAX_SOURCE_CHARS,
  );
  const keys = new Map(
    paths.map((path) => [path, `${snapshot.blob(path)} ${grammarOf(path)}${isTestPath(path) ? ' test' : ''}`]),
  );
  const keyOf = (path: string) => keys.get(path) ?? '';
  const stems = cache.get('stems', [...keys.values()]);
  const unread = [
    ...new Map(paths.filter((path) => !stems.has(keyOf(path))).map((path) => [keyOf(path), path])).values(),
  ];

  const batches = batchesOf(snapshot, unread);
  const threads = batches.length * BATCH_BYTES > MUCH_BYTES ? Math.min(MOST_THREADS, availableParallelism()) : 0;
  const workers = Array.from(
    { length: threads },
    () => new Worker(asset('fact-worker.cjs'), { resourceLimits: { maxYoungGenerationSizeMb: 96 } }),
  );
  const drain = async (read: Reader) => {
    for (let batch = batches.pop(); batch; batch = batches.pop()) {
      const files = [...(await snapshot.read(batch))];
      const extracts = (await read(files)).map((one, at): [string, Extract] => [keyOf(files[at]?.[0] ?? ''), one]);
      cache.put(extracts);
      for (const [key, one] of extracts) stems.set(key, one.stems);
    }
  };
  try {
    await Promise.all((threads > 0 ? workers.map(through) : [here]).map(drain));
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
  return new Corpus(
    snapshot,
    paths.map((path) => ({ path, stems: stems.get(keyOf(path)) ?? '' })),
    (path) => JSON.parse(cache.get('units', [keyOf(path)]).get(keyOf(path)) ?? '[]'),
  );
}
