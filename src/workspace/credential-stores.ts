// What `secrets: hidden` hides. Paths are from the home folder, or from the user's config folder where they say so.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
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

const holdsCredential = (path: string): boolean =>
  statSync(path, { throwIfNoEntry: false })?.isFile() === true && CREDENTIAL.test(readFileSync(path, 'utf8'));

/** The credential stores that this user has. */
export function credentialStores(env: Env): string[] {
  const inHome = (path: string) => join(env.HOME ?? '/', path);
  const usual = [CLOUD, CLUSTERS_AND_CONTAINERS, REGISTRIES, FORGES_AND_DATABASES, PASSWORDS, BROWSERS, OTHER_AGENTS];
  const stores = [
    ...usual.flat().map(inHome),
    ...IN_CONFIG_FOLDER.flatMap((path) => [join(configHome(env), path), inHome(`.config/${path}`)]),
    ...RELOCATIONS.flatMap((name) => env[name]?.split(delimiter) ?? []).filter((path) => isAbsolute(path)),
    ...(env.DOCKER_CONFIG ? [join(env.DOCKER_CONFIG, 'config.json')] : []),
    ...(env.CARGO_HOME ? [join(env.CARGO_HOME, 'credentials.toml')] : []),
    ...SETTINGS.map(inHome).filter(holdsCredential),
  ];
  return [...new Set(stores)].filter((path) => existsSync(path) && !path.startsWith('/dev/'));
}

/** A path as the config writes it: absolute, or from the home folder with or without `~/`. */
export const fromHome = ({ HOME = '/' }: Env, path: string): string => resolve(HOME, path.replace(/^~(\/|$)/, ''));
