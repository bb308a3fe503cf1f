// Each tool downloads a package from a registry on loopback and builds with it, with a read-only home and a closed network.
import { expect, test } from 'vitest';
import { MAVEN_FILES, QUICK_JVM } from '../support/maven-project.js';
import { GRADLE, MAVEN_REPOSITORY, TOOLS } from '../support/tools.js';
import { webServer } from '../support/web.js';
import { lacks, quickWorld, TOOLCHAINS } from '../support/world.js';

/** Each writes its project and its registry, and returns the test command. */
const TOOLS_THAT_DOWNLOAD = {
  go(w, url) {
    const versions = '../registry/example.com/dep/@v';
    w.write({
      '../dep/example.com/dep@v1.0.0/dep.go': 'package dep\n\nconst N = 1\n',
      [`${versions}/v1.0.0.mod`]: 'module example.com/dep\n',
      [`${versions}/v1.0.0.info`]: '{"Version":"v1.0.0"}',
      'go.mod': 'module m\n\ngo 1.20\n\nrequire example.com/dep v1.0.0\n',
      'm.go': 'package m\n\nimport "example.com/dep"\n\nconst N = dep.N\n',
    });
    w.sh(
      `cd ../dep && python3 -c "import zipfile; zipfile.ZipFile('${versions}/v1.0.0.zip', 'w').write('example.com/dep@v1.0.0/dep.go')"`,
    );
    Object.assign(w.env, {
      GOPROXY: url,
      GONOSUMDB: 'example.com',
      GOFLAGS: '-mod=mod',
      GOPATH: undefined,
      GOCACHE: undefined,
    });
    return 'go build ./...';
  },
  cargo(w, url) {
    w.write({
      '../dep-1.0.0/Cargo.toml': '[package]\nname = "dep"\nversion = "1.0.0"\n',
      '../dep-1.0.0/src/lib.rs': 'pub const N: i32 = 1;\n',
      '../registry/config.json': JSON.stringify({ dl: `${url}/{crate}.crate` }),
      '../home/.cargo/config.toml': `[registries.own]\nindex = "sparse+${url}/"\n`,
      'Cargo.toml':
        '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\ndep = { version = "1", registry = "own" }\n',
      'src/lib.rs': 'pub const N: i32 = dep::N;\n',
    });
    const [cksum] = w.sh('cd .. && tar czf registry/dep.crate dep-1.0.0 && sha256sum registry/dep.crate').split(' ');
    w.write({ '../registry/3/d/dep': JSON.stringify({ name: 'dep', vers: '1.0.0', deps: [], cksum, features: {} }) });
    Object.assign(w.env, {
      RUSTUP_HOME: TOOLCHAINS.RUSTUP_HOME ?? `${TOOLCHAINS.HOME}/.rustup`,
      CARGO_HOME: undefined,
    });
    return 'cargo check';
  },
  runners(w, url) {
    const manifest = { name: 'dep', version: '1.0.0' };
    const packed = { ...manifest, dist: { tarball: `${url}/dep.tgz` } };
    w.write({
      '../package/package.json': JSON.stringify(manifest),
      '../package/index.js': '',
      '../registry/dep': JSON.stringify({
        name: 'dep',
        'dist-tags': { latest: '1.0.0' },
        versions: { '1.0.0': packed },
      }),
      '../home/.npmrc': `registry=${url}/\n`,
      'package.json': '{"dependencies":{"dep":"1.0.0"}}',
      'pnpm-lock.yaml': "lockfileVersion: '9.0'\n",
    });
    const [shasum] = w.sh('cd .. && tar czf registry/dep.tgz package && sha1sum registry/dep.tgz').split(' ');
    w.write({ '../registry/dep': w.read('../registry/dep').replace('"tarball"', `"shasum":"${shasum}","tarball"`) });
    return `node ${TOOLS}/.bin/pnpm install --no-frozen-lockfile && node -r dep -e 0`;
  },
  maven(w, url) {
    const mirror = `<settings><mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>${url}</url></mirror></mirrors></settings>`;
    w.write({ ...MAVEN_FILES, '../home/.m2/settings.xml': mirror });
    w.sh(`ln -s ${MAVEN_REPOSITORY} ../registry`);
    w.env.MAVEN_OPTS = `${QUICK_JVM} -Duser.home=${w.env.HOME}`;
    return 'mvn --batch-mode --quiet test';
  },
  gradle(w, url) {
    w.write({
      'build.gradle': `plugins { id 'java' }\nrepositories { maven { url = '${url}'; allowInsecureProtocol = true } }\ndependencies { implementation 'junit:junit:4.13.2' }\n`,
      'src/main/java/A.java': 'class A extends org.junit.Assert {}\n',
    });
    w.sh(`ln -s ${MAVEN_REPOSITORY} ../registry`);
    Object.assign(w.env, { JAVA_TOOL_OPTIONS: QUICK_JVM, GRADLE_OPTS: `-Duser.home=${w.env.HOME}` });
    return `${GRADLE} --no-daemon --quiet compileJava`;
  },
};

test.for([
  ['Go', 'go'],
  ['Cargo', 'cargo'],
  ['pnpm', 'runners'],
  ['Maven', 'maven'],
  ['Gradle', 'gradle'],
])('%s downloads and builds in a sandbox that has no overlay', async ([, tool], { skip }) => {
  skip(lacks('sandbox', tool, ...(tool === 'gradle' ? ['maven'] : [])));
  const w = quickWorld({ files: { README: '' }, story: null, config: null });
  Object.assign(w.env, { ...TOOLCHAINS, HOME: w.env.HOME });
  const registry = await webServer({ folder: `${w.dir}/registry` });
  const build = TOOLS_THAT_DOWNLOAD[tool](w, registry.url);
  w.commit();
  // This is bubblewrap as Ubuntu 24.04 has it.
  w.write({
    '../bin/bwrap': `#!/bin/sh\ncase "$*" in *--overlay-src*) exit 1;; esac\nexec ${w.sh('command -v bwrap')} "$@"\n`,
  });
  w.env.PATH = `${w.dir}/bin:${w.env.PATH}`;
  w.configure({
    sandbox: 'require',
    network: [registry.host],
    secrets: 'hidden',
    test: `! touch ~/probe && ${build} && printf 'ok 1 - builds\\n1..1\\n'`,
  });

  const { json, out } = await w.pawl('doctor', '--json');
  expect(json.checks.find(({ name }) => name === 'suite').status, out).toBe('ok');
  expect(registry.requests.join()).toMatch(/v1\.0\.0\.zip|dep\.crate|dep\.tgz|junit-4\.13\.2\.jar/);
});

test.skipIf(lacks('sandbox', 'gradle'))("Gradle doesn't hand a sandboxed build to the user's idle daemon", async () => {
  const w = quickWorld({ files: { README: '' }, story: null, config: null });
  const env = {
    ...TOOLCHAINS,
    HOME: w.env.HOME,
    GRADLE_USER_HOME: `${w.env.HOME}/.gradle`,
    JAVA_TOOL_OPTIONS: QUICK_JVM,
  };
  Object.assign(w.env, env);
  w.write({ 'build.gradle': `try { new File('${w.dir}/out/written').text = '' } catch (IOException denied) {}\n` });
  w.commit();
  try {
    w.sh(`${GRADLE} --daemon --quiet help && rm ../out/written`);
    w.configure({ sandbox: 'require', test: `${GRADLE} --daemon --quiet help && printf 'ok 1 - builds\\n1..1\\n'` });
    const { json, out } = await w.pawl('doctor', '--json');
    expect([json.checks.find(({ name }) => name === 'suite').status, w.exists('../out/written')], out).toEqual([
      'ok',
      false,
    ]);
  } finally {
    w.sh(`${GRADLE} --stop`);
  }
});
