// The paths that prose mentions.

export const EXTENSION =
  /\.([cm]?[jt]sx?|py|go|rs|java|cs|php|rb|md|rst|txt|json|ya?ml|toml|ini|cfg|sh|sql|html|css|xml|vue|svelte|proto|kt|swift|c|h|cpp)$/;
const PRODUCT = /^(node|next|vue|react|nuxt|express|three|d3|chart|ember)\.js$/i;
const BARE_FILE = /^(Dockerfile|Makefile|LICEN[CS]E|CODEOWNERS|\.\w*(ignore|rc|config|env)(\.\w+)?)$/;
export const TOKEN = /`+([^`]+)`+|[^\s`]+/g;

export function pathIn(token: string, exists: (path: string) => boolean): string | undefined {
  const path = token
    .replace(/^[("'“[]+|[)"'”\].,;:!?]+$/g, '')
    .replace(/(:\d+)+$|#L\d+.*$|::\w+$/, '')
    .replaceAll('\\', '/')
    .replace(/^\.\//, '');
  if (
    !/^[\p{L}\p{N}_.@[][\p{L}\p{N}_.@/[\]()+ -]*$/u.test(path) ||
    PRODUCT.test(path) ||
    path.split('/').includes('..')
  )
    return undefined;
  const dotted =
    EXTENSION.test(path) &&
    /[^./]\.\w+$/.test(path) &&
    !/^(res|req|response|request|ctx|c|r)\.(json|html|xml)$/i.test(path) &&
    !token.includes('()');
  const file = dotted && (!path.includes(' ') || exists(path));
  return file ||
    BARE_FILE.test(path.replace(/.*\//, '')) ||
    (path.includes('/') && (path.endsWith('/') || exists(path)))
    ? path.replace(/\/$/, '')
    : undefined;
}

export const pathsIn = (text: string, exists: (path: string) => boolean): string[] => [
  ...new Set([...text.matchAll(TOKEN)].flatMap(([token, code]) => pathIn(code ?? token, exists) ?? [])),
];
