import type { Dependency, Ecosystem, Locked, Manifest } from './ecosystem.ts';
import { hostOf, redirect, squeeze } from './loose.ts';

function gemfile(source: string): Manifest {
  const dependencies: Dependency[] = [];
  let block: string | undefined;
  const lines = source
    .replace(/,\s*\n/g, ', ')
    .split('\n')
    .map((line) => line.replace(/(^|\s)#.*/, ''));
  const rest = lines.filter((line) => {
    const [, name, spec = ''] = /(?:\bgem|\.add_\w*dependency)\s*\(?\s*["']([\w.-]+)["'](.*)/.exec(line) ?? [];
    const option = (keys: string) => new RegExp(`\\b(?:${keys})(?::|\\s*=>)\\s*["']([^"']+)`).exec(spec)?.[1];
    const [, origin, opens] = /^\s*(?:source|git|github)\s*\(?["']([^"']+)["'](.*\bdo\b)?/.exec(line) ?? [];
    if (name)
      dependencies.push({
        name,
        spec: squeeze(spec),
        source: option('git|github|source') ?? block,
        path: option('path'),
      });
    else if (origin && opens) block = origin;
    else if (origin && hostOf(origin) !== 'rubygems.org') dependencies.push(redirect(origin));
    else if (/^\s*end\b/.test(line)) block = undefined;
    return name === undefined;
  });
  return { dependencies, rest: squeeze(rest.join('')) };
}

function lock(source: string): Locked[] {
  return source.split(/\n(?=[A-Z])/).flatMap((section) => {
    const remote = /^ {2}remote: (.+)/m.exec(section)?.[1] ?? '';
    return [...section.matchAll(/^ {4}(\S+) \((.+)\)((?:\n {6}.+)*)/gm)].map(
      ([, name = '', version = '', below = '']) => ({
        name,
        version,
        needs: below.match(/(?<=\n {6})\S+/g) ?? [],
        source: section.startsWith('GEM') ? hostOf(remote) : remote,
        own: section.startsWith('PATH'),
      }),
    );
  });
}

export const ruby: Ecosystem = {
  id: 'ruby',
  normalise: (name) => name,
  manifests: [{ path: /(^|\/)(Gemfile|gems\.rb|[^/]+\.gemspec)$/, read: gemfile }],
  locks: [{ path: /(^|\/)(Gemfile\.lock|gems\.locked)$/, read: lock }],
  registries: /^rubygems\.org$/,
};
