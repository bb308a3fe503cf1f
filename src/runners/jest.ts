import * as z from 'zod';
import { readReports } from './reports.ts';
import type { Reported, Runner } from './runner.ts';

const report = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      message: z.string().nullish(),
      assertionResults: z.array(
        z.object({
          ancestorTitles: z.array(z.string()),
          title: z.string(),
          status: z.string(),
          failureMessages: z.array(z.string().nullable()).nullish(),
          location: z.object({ line: z.number() }).nullish(),
        }),
      ),
    }),
  ),
});

function convert({ testResults }: z.infer<typeof report>): Reported[] {
  return testResults.flatMap(({ name: file, status, message, assertionResults }) => {
    const tests = assertionResults.map(
      (test): Reported => ({
        titles: [...test.ancestorTitles.filter(Boolean), test.title],
        file,
        line: test.location?.line,
        status: test.status === 'passed' || test.status === 'failed' ? test.status : 'skipped',
        message: test.failureMessages?.join('\n') || undefined,
      }),
    );
    const unloaded = status === 'failed' && !tests.some((test) => test.status === 'failed');
    return unloaded ? [...tests, { titles: [], file, status: 'unloaded', message: message ?? '' }] : tests;
  });
}

/** Jest's JSON report, which Vitest writes too. */
const jestFormat = (id: string): Runner => ({
  id,
  selects: () => true,
  read: (request) => readReports(request, id, report, convert),
});

export const jest: Runner = {
  ...jestFormat('jest'),
  oneTest: { launcher: 'npx', program: 'jest', args: 'FILE -t NAME' },
};

export const vitest: Runner = {
  ...jestFormat('vitest'),
  oneTest: { launcher: 'npx', program: 'vitest run', args: 'FILE -t NAME' },
};
