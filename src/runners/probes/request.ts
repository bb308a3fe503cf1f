import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** What pawl asks of a run. Paths are absolute. */
export interface Request {
  files?: string[];
  titles?: string[];
  measured?: string[];
}

export function readRequest(reports: string): Request {
  const file = join(reports, 'request.json');
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
}
