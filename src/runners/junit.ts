import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import * as z from 'zod';
import { decode } from '../core/text.ts';
import { findFiles } from '../process/files.ts';
import { gradleRan, gradleSettings, isGradleProject } from './gradle.ts';
import { isMavenProject, jacocoLines, mavenSelection } from './maven.ts';
import { type Reported, type Runner, type RunRequest, Unreadable } from './runner.ts';

/** Where Maven and Gradle leave theirs. */
const USUAL = ['{,*/,*/*/}target/surefire-reports/TEST-*.xml', '{,*/,*/*/}build/test-results/*/*.xml'];

const text = z.string().optional();
const notes = z.array(z.union([z.string(), z.object({ '@message': text, '@type': text, '#text': text })])).optional();
const testcase = z.object({
  '@name': z.string(),
  '@classname': text,
  '@file': text,
  failure: notes,
  error: notes,
  skipped: notes,
});
const suite = z.object({
  '@name': text,
  testcase: z.array(testcase).optional(),
  get testsuite() {
    return z.array(z.union([suite, z.string()])).optional();
  },
  get testsuites() {
    return z.array(z.union([suite, z.string()])).optional();
  },
});

function testsOf(node: z.infer<typeof suite> | string): Reported[] {
  if (typeof node === 'string') return [];
  const own = (node.testcase ?? []).map((test): Reported => {
    const [fault] = [...(test.failure ?? []), ...(test.error ?? [])];
    const message = typeof fault === 'object' ? Object.values(fault).join('\n') : fault;
    const failed = message?.includes('collection failure') ? 'unloaded' : 'failed';
    const status = fault !== undefined ? failed : test.skipped ? 'skipped' : 'passed';
    return {
      titles: [test['@classname'] ?? node['@name'] ?? '', test['@name']].filter(Boolean),
      file: test['@file'],
      status,
      message,
    };
  });
  return [...own, ...[...(node.testsuites ?? []), ...(node.testsuite ?? [])].flatMap(testsOf)];
}

export function parseJunit(name: string, xml: string): Reported[] {
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    parseTagValue: false,
    htmlEntities: true,
    isArray: (_name, _path, _leaf, isAttribute) => !isAttribute,
  });
  const { data } = suite.safeParse(XMLValidator.validate(xml.trim()) === true ? parser.parse(xml) : undefined);
  if (!data?.testsuite && !data?.testsuites) throw new Unreadable(`${name} is not JUnit XML`);
  return testsOf(data);
}

function reportsOf(request: RunRequest): string[] {
  if (request.junit.length > 0) return findFiles(request.root, request.junit);
  // Searching a large tree before and after every run is dear, so it is done only for a project that builds this way.
  return isMavenProject(request) || isGradleProject(request) ? findFiles(request.root, USUAL) : [];
}

export const junit: Runner = {
  id: 'junit',
  fallback: true,

  // A report that was there before the run proves nothing.
  prepare(request, env) {
    for (const path of reportsOf(request)) rmSync(join(request.root, path));
    return { ...mavenSelection(request, env), ...gradleSettings(request, env) };
  },

  selects: (request) => isMavenProject(request) || gradleRan(request),
  linesRun: jacocoLines,

  read(request) {
    const paths = reportsOf(request);
    if (paths.length === 0) return undefined;
    return paths.flatMap((path) => parseJunit(path, decode(readFileSync(join(request.root, path)))));
  },
};
