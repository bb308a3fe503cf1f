// The commands that make code from other files of the project, such as a schema.

import { type Listing, nodePackageOf, scriptsNamed, targetsNamed } from './listing.ts';

const NAME = '(gen|generate|codegen|proto|protos|(prisma|db|graphql|gql|api|proto|types)[:-](gen|generate|codegen))';
const NAMED = new RegExp(`^${NAME}$`);
/** Some frameworks call it `generate` to build a whole site, or to write a migration or a new file from a template. */
const MAKES_SOMETHING_ELSE = /\b(nuxt|nuxi|hexo|drizzle-kit|typeorm|plop|hygen|turbo gen|docker)\b/;
const DIRECT = /\b(prisma generate|svelte-kit sync|nux[ti] prepare|graphql-codegen)\b/;

export function generatorsOf(listing: Listing): string[] {
  const named = [...scriptsNamed(listing, NAMED), ...targetsNamed(listing, NAMED)].filter(
    ({ text }) => !MAKES_SOMETHING_ELSE.test(text),
  );
  const { postinstall = '', prepare = '' } = nodePackageOf(listing).scripts;
  const hasPrisma = listing.read('prisma/schema.prisma') !== undefined;
  const direct = DIRECT.exec(`${postinstall} ${prepare} ${hasPrisma ? 'prisma generate' : ''}`)?.[0];
  const isCovered = named.some(({ text }) => direct !== undefined && text.includes(direct));
  return [...(direct && !isCovered ? [direct] : []), ...named.slice(0, 1).map(({ command }) => command)];
}

const COLLECT_STATIC = 'python3 manage.py collectstatic --noinput';

/** Some suites need what a build leaves. */
export const buildOf = (listing: Listing): string | undefined =>
  listing.paths.includes('manage.py') ? COLLECT_STATIC : scriptsNamed(listing, /^build$/)[0]?.command;

const STEP = new RegExp(
  `^((npm|pnpm|yarn|bun)( run)? (${NAME}|build)|make ${NAME}|(npx )?${DIRECT.source}|${COLLECT_STATIC}|go generate .*|cd \\S+)$`,
);

/** Whether a `setup` installs nothing, so that the checkout's packages are still needed. */
export const onlyGenerates = (setup: string): boolean =>
  setup.split('&&').every((step) => STEP.test(step.replace(/[()]/g, '').trim()));

const BUILD = /\b(npm|pnpm|yarn|bun)( run)? build(?![\w:-])/g;

/** One command as two, either of which may have nothing to do: all but its builds, and all from its first build on. */
export function splitAtBuild(command: string): { generate?: string; build?: string } {
  const rest = command.replace(BUILD, 'true');
  const generates = !rest.split('&&').every((step) => /^[(\s]*(true|cd \S+)[)\s]*$/.test(step));
  const firstBuild = command.search(BUILD);
  // Only a plain row of commands can be cut. Any other runs whole, and so generates a second time.
  const isPlain = !/[();|<>]|\bcd /.test(command);
  return {
    generate: generates ? rest : undefined,
    build: firstBuild < 0 ? undefined : command.slice(isPlain ? firstBuild : 0),
  };
}
