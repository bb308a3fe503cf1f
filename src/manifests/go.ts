import type { Dependency, Ecosystem, Manifest } from './ecosystem.ts';

function manifest(source: string): Manifest {
  const dependencies: Dependency[] = [];
  const rest: string[] = [];
  let block = '';
  for (const line of source.split('\n')) {
    const words = line
      .replace(/\/\/.*/, '')
      .replaceAll('"', '')
      .replace('(', ' (')
      .trim()
      .split(/\s+/)
      .filter(Boolean);
    const [verb, name = '', ...more] = block ? [block, ...words] : words;
    if (name === '(' || name === ')') block = name === '(' ? (verb ?? '') : '';
    else if (words.length === 0) continue;
    else if (verb === 'require')
      dependencies.push({ name, spec: more.join(' '), role: /\/\/ indirect/.test(line) ? 'indirect' : undefined });
    else if (verb === 'replace') {
      const target = more.slice(more.indexOf('=>') + 1).join(' ');
      dependencies.push(
        /^[./]/.test(target)
          ? { name, spec: target, path: target }
          : { name, spec: target, source: `an override to ${target}` },
      );
      // `go get` raises these two lines by itself.
    } else if (verb !== 'go' && verb !== 'toolchain') rest.push([verb, name, ...more].join(' '));
  }
  return { dependencies, rest: rest.join('\n') };
}

export const go: Ecosystem = {
  id: 'go',
  // Module paths are case-sensitive, and a new major version is the same project.
  normalise: (name) => name.replace(/\/v\d+$/, ''),
  manifests: [{ path: /(^|\/)go\.(mod|work)$/, read: manifest }],
  // Checksums install nothing.
  locks: [{ path: /(^|\/)go\.(work\.)?sum$/, read: () => [] }],
};
