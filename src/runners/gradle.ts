// Gradle's results are JUnit XML. This is the rest: making its tests run, and choosing them.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuote } from '../core/text.ts';
import type { Env } from '../process/env.ts';
import { namesIn } from '../process/files.ts';
import { chosenClasses } from './maven.ts';
import type { RunRequest } from './runner.ts';
import { writeScript } from './shim.ts';

export const isGradleProject = ({ root }: RunRequest): boolean =>
  namesIn(root).some((name) => /^(build|settings)\.gradle(\.kts)?$/.test(name));

const markerOf = ({ reports }: RunRequest): string => join(reports, 'gradle ran');

export const gradleRan = (request: RunRequest): boolean => existsSync(markerOf(request));

/** Gradle would otherwise answer a repeat from its cache. Of several projects, most will have none of the chosen tests. */
function initScript(request: RunRequest): string {
  const patterns = chosenClasses(request).flatMap((name) => [name, `*.${name}`, `${name}$*`, `*.${name}$*`]);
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
export function gradleSettings(request: RunRequest, env: Env): Env {
  if (!isGradleProject(request)) return {};
  const [home, script] = [join(request.reports, 'java-home'), join(request.reports, 'pawl.init.gradle')];
  writeFileSync(script, initScript(request));
  const java = env.JAVA_HOME ? join(env.JAVA_HOME, 'bin/java') : 'java';
  writeScript(
    join(home, 'bin/java'),
    `${env.JAVA_HOME ? `export JAVA_HOME=${shellQuote(env.JAVA_HOME)}` : 'unset JAVA_HOME'}
case "$*" in *-Dorg.gradle.appname=*)
  : > ${shellQuote(markerOf(request))}
  set -- "$@" --init-script ${shellQuote(script)} --continue;;
esac
exec ${shellQuote(java)} "$@"`,
  );
  return { JAVA_HOME: home };
}
