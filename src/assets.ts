import { fileURLToPath } from 'node:url';

/** A file that ships beside the bundle. This module sits one folder deep both as source and when built. */
export const asset = (name: string): string => fileURLToPath(new URL(`../dist/${name}`, import.meta.url));
