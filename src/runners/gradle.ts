// Gradle's results are JUnit XML. This is the rest: making its tests run, and choosing them.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuote } from '../core/text.ts';
import type { Env } from '../process/env.ts';
import { namesIn } from '../process/files.ts';
import { chosenClasses } from './maven.ts';
import type { RunSite } from './runner.ts';
import { writeScript } from './shim.ts';

export const isGradleProject = ({ root }: RunSite): boolean =>
  namesIn(root).some((name) => /^(build|settings)\.gradle(\.kts)?$/.test(name));

const markerOf = ({ reports }: RunSite): string => join(reports, 'gradle ran');

export const gradleRan = (site: RunSite): boolean => existsSync(markerOf(site));

/** Gradle would otherwise answer a repeat from its cache. Of several projects, most will have none of the chosen tests. */
function initScript(site: RunSite): string {
  const patterns = chosenClasses(site).flatMap((name) => [name, `*.${name}`, `${name}$*`, `*.${name}$*`]);
  return `allprojects {
  tasks.withType(Test).configureEach {
    outputs.upToDateWhen { false }
    outputs.cacheIf { false }
    filter.failOnNoMatchingTests = false
    ${patterns.map((pattern) => `filter.includeTestsMatching('${pattern}')`).join('\n    ')}
  }
}
`;
}

/** No variable names an init script, but `gradle` and `./gradlew` both start the Java that JAVA_HOME names. So a script stands there. */
export function gradleSettings(site: RunSite, env: Env): Env {
  if (!isGradleProject(site)) return {};
  const [home, script] = [join(site.reports, 'java-home'), join(site.reports, 'pawl.init.gradle')];
  writeFileSync(script, initScript(site));
  const java = env.JAVA_HOME ? join(env.JAVA_HOME, 'bin/java') : 'java';
  writeScript(
    join(home, 'bin/java'),
    `${env.JAVA_HOME ? `export JAVA_HOME=${shellQuote(env.JAVA_HOME)}` : 'unset JAVA_HOME'}
case "$*" in *-Dorg.gradle.appname=*)
  : > ${shellQuote(markerOf(site))}
  set -- "$@" --init-script ${shellQuote(script)} --continue;;
esac
exec ${shellQuote(java)} "$@"`,
  );
  return { JAVA_HOME: home };
}
