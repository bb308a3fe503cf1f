// Maven's results are JUnit XML. This is the rest: choosing its tests, and reading the coverage that a build with JaCoCo leaves.
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { XMLParser } from 'fast-xml-parser';
import * as z from 'zod';
import type { Env } from '../process/env.ts';
import { findFiles } from '../process/files.ts';
import type { LinesRun, RunRequest } from './runner.ts';

export const isMavenProject = ({ root }: RunRequest): boolean => existsSync(join(root, 'pom.xml'));

export const chosenClasses = ({ selection }: RunRequest): string[] =>
  selection?.files.flatMap((path) => /^(\w+)\.java$/.exec(basename(path))?.[1] ?? []) ?? [];

export function mavenSelection(request: RunRequest, env: Env): Env {
  const classes = chosenClasses(request);
  if (classes.length === 0 || !isMavenProject(request)) return {};
  // Of several modules, most will have none of those tests.
  const options = `-Dtest=${classes.join(',')} -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false`;
  return { MAVEN_OPTS: `${env.MAVEN_OPTS ?? ''} ${options}` };
}

const named = z.object({ '@name': z.string() });
const line = z.object({ '@nr': z.coerce.number(), '@ci': z.coerce.number() });
const sourcefile = named.extend({ line: z.array(line).default([]) });
const jacocoReport = z.object({
  report: z.array(z.object({ package: z.array(named.extend({ sourcefile: z.array(sourcefile).default([]) })) })),
});

export function jacocoLines({ root, measured = [] }: RunRequest): LinesRun {
  if (!measured.some((path) => path.endsWith('.java'))) return {};
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    isArray: (_name, _path, _leaf, isAttribute) => !isAttribute,
  });
  const reports = findFiles(root, ['{,*/}target/site/jacoco/jacoco.xml', '{,*/}build/reports/jacoco/test/*.xml']);
  const packages = reports
    .flatMap((path) => jacocoReport.safeParse(parser.parse(readFileSync(join(root, path), 'utf8'))).data?.report ?? [])
    .flatMap((report) => report.package);
  return Object.fromEntries(
    packages.flatMap((one) =>
      one.sourcefile.flatMap((file) => {
        const path = measured.find((wanted) => wanted.endsWith(`/${one['@name']}/${file['@name']}`.replace('//', '/')));
        return path ? [[path, file.line.filter((counted) => counted['@ci'] > 0).map((counted) => counted['@nr'])]] : [];
      }),
    ),
  );
}
