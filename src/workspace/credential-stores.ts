// What `secrets: hidden` hides. Paths are from the home folder, or from the user's config folder where they say so.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { filesNamedIn, type GitSetting, holdsCredential, isAboutCredentials } from '../git/settings.ts';
import { configHome, type Env } from '../process/env.ts';

const CLOUD = [
  '.aws',
  '.azure',
  '.oci',
  '.boto',
  '.s3cfg',
  '.gsutil',
  '.vault-token',
  '.terraformrc',
  '.terraform.d/credentials.tfrc.json',
  '.pulumi/credentials.json',
  '.fly/config.yml',
  '.wrangler',
  '.databrickscfg',
];
const CLUSTERS_AND_CONTAINERS = ['.kube', '.minikube', '.talos', '.docker/config.json', '.dockercfg'];
const REGISTRIES = [
  '.pypirc',
  '.cargo/credentials',
  '.cargo/credentials.toml',
  '.gem/credentials',
  '.m2/settings-security.xml',
  '.composer/auth.json',
  '.cache/huggingface/token',
  '.huggingface/token',
];
const FORGES_AND_DATABASES = [
  '.git-credentials',
  '.git-credential-cache',
  '.cache/git/credential',
  '.netrc',
  '.my.cnf',
  '.postgresql',
];
const PASSWORDS = ['.password-store', '.local/share/keyrings', '.local/share/kwalletd', 'Library/Keychains'];
const BROWSERS = [
  ...['.mozilla', '.thunderbird', 'snap/firefox', 'snap/chromium', '.var/app', 'Library/Safari', 'Library/Cookies'],
  ...['Google/Chrome', 'Chromium', 'Firefox', 'BraveSoftware', 'Microsoft Edge', 'Arc'].map(
    (name) => `Library/Application Support/${name}`,
  ),
];
/** Of agents that have no host of their own in pawl. One that is configured gets its own through `state`. */
const OTHER_AGENTS = ['.gemini/oauth_creds.json', '.gemini/.env', '.qwen/oauth_creds.json'];

const IN_CONFIG_FOLDER = [
  ...['gcloud', 'doctl', 'hcloud', 'rclone', 'sops', 'op', 'netlify', '.wrangler', 'temporalio'],
  ...[
    'containers/auth.json',
    'helm/registry',
    'helm/repositories.yaml',
    'argocd',
    'composer/auth.json',
    'pypoetry/auth.toml',
  ],
  ...['gh', 'hub', 'glab-cli', 'git/credentials', 'github-copilot', 'cursor/auth.json'],
  ...['google-chrome', 'chromium', 'BraveSoftware', 'microsoft-edge', 'vivaldi', 'opera', 'mozilla'],
];

/** Variables that move a store elsewhere. */
const RELOCATIONS = [
  'KUBECONFIG',
  'AWS_SHARED_CREDENTIALS_FILE',
  'AWS_CONFIG_FILE',
  'GOOGLE_APPLICATION_CREDENTIALS',
  'CLOUDSDK_CONFIG',
  'AZURE_CONFIG_DIR',
  'GH_CONFIG_DIR',
  'REGISTRY_AUTH_FILE',
  'NETRC',
];

/** Settings that tools need, and that are hidden only where they also hold a credential. */
const SETTINGS = [
  '.npmrc',
  '.yarnrc',
  '.yarnrc.yml',
  '.bunfig.toml',
  '.m2/settings.xml',
  '.gradle/gradle.properties',
  '.bundle/config',
  '.config/pip/pip.conf',
  '.pip/pip.conf',
  '.config/pnpm/rc',
  '.nuget/NuGet/NuGet.Config',
];
const CREDENTIAL = /auth|token|password|secret|\/\/[^/\s:]+:[^/\s]+@/i;

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() === true;

const fileHoldsCredential = (path: string): boolean => isFile(path) && CREDENTIAL.test(readFileSync(path, 'utf8'));

/** The settings files that npm reads, by its variables in either case or by a line in another of them, and the keys that they name. */
function npmStores(env: Env, checkout: string): string[] {
  const variable = (setting: string) =>
    Object.entries(env).flatMap(([name, value]) => (name.toLowerCase() === `npm_config_${setting}` && value) || []);
  const namedIn = (file: string, setting: string) =>
    isFile(file)
      ? [
          ...readFileSync(file, 'utf8').matchAll(new RegExp(`^\\s*(?:\\S+:)?${setting}\\s*=\\s*"?([^"\\r\\n]+)`, 'gm')),
        ].map(([, path = '']) => path.trim().replace(/\$\{(\w+)\}/g, (_, name: string) => env[name] ?? ''))
      : [];
  const named = (files: string[], setting: string) =>
    [...variable(setting), ...files.flatMap((file) => namedIn(file, setting))].map((path) =>
      path.startsWith('~') ? fromHome(env, path) : resolve(checkout, path),
    );
  const usual = [join(checkout, '.npmrc'), fromHome(env, '.npmrc')];
  const users = [...usual, ...named(usual, 'userconfig')];
  const prefixes = [dirname(dirname(process.execPath)), ...named(users, 'prefix')];
  const all = [...users, ...named(users, 'globalconfig'), ...prefixes.map((prefix) => join(prefix, 'etc/npmrc'))];
  return [...all.filter(fileHoldsCredential), ...named(all, 'keyfile')];
}

/** The files of git's settings that have a credential in them, and the files in which those settings say that one is. */
const gitStores = (env: Env, settings: readonly GitSetting[]): string[] => [
  ...settings.filter(holdsCredential).flatMap(({ file }) => file ?? []),
  ...settings.filter(isAboutCredentials).flatMap(({ value = '' }) => filesNamedIn(value, env)),
];

/** The credential stores that this user has. */
export function credentialStores(env: Env, checkout: string, gitSettings: readonly GitSetting[]): string[] {
  const inHome = (path: string) => join(env.HOME ?? '/', path);
  const usual = [CLOUD, CLUSTERS_AND_CONTAINERS, REGISTRIES, FORGES_AND_DATABASES, PASSWORDS, BROWSERS, OTHER_AGENTS];
  const stores = [
    ...usual.flat().map(inHome),
    ...IN_CONFIG_FOLDER.flatMap((path) => [join(configHome(env), path), inHome(`.config/${path}`)]),
    ...RELOCATIONS.flatMap((name) => env[name]?.split(delimiter) ?? []).filter((path) => isAbsolute(path)),
    ...(env.DOCKER_CONFIG ? [join(env.DOCKER_CONFIG, 'config.json')] : []),
    ...(env.CARGO_HOME ? [join(env.CARGO_HOME, 'credentials.toml')] : []),
    ...SETTINGS.map(inHome).filter(fileHoldsCredential),
    ...npmStores(env, checkout),
    ...gitStores(env, gitSettings),
  ];
  return [...new Set(stores)].filter((path) => existsSync(path) && !path.startsWith('/dev/'));
}

/** A path as the config writes it: absolute, or from the home folder with or without `~/`. */
export const fromHome = ({ HOME = '/' }: Env, path: string): string => resolve(HOME, path.replace(/^~(\/|$)/, ''));
