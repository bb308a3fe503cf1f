import { expect, test } from 'vitest';
import { outageIn } from '../../src/hosts/outage.ts';

const NOW = Date.parse('2027-01-04T20:00:30Z');
const local = (...parts) => new Date(...parts).getTime();

test.each([
  ["You've hit your 5-hour limit · resets 9:54pm (UTC)", Date.parse('2027-01-04T21:54:00Z')],
  ["You've hit your session limit · resets 3am (Europe/Paris) · /login to switch", Date.parse('2027-01-05T02:00:00Z')],
  ["You've hit your weekly limit · resets Jan 8, 10am (America/New_York)", Date.parse('2027-01-08T15:00:00Z')],
  ["You've hit your Opus limit · resets 8pm (UTC)", Date.parse('2027-01-04T20:00:00Z')],
  ['Claude AI usage limit reached|1799100000', 1_799_100_000_000],
  ['You’ve hit your usage limit. Upgrade, or try again at Jan 9th, 2027 3:45 PM.', local(2027, 0, 9, 15, 45)],
  ['You’ve hit your usage limit. Try again in 2 hours 5 minutes.', NOW + 125 * 60_000],
  ['Rate limit reached. Please try again in 20s.', NOW + 20_000],
  ['You’ve hit your usage limit. Try again later.', undefined],
])('"%s" is a limit, with its reset', async (error, resetsAt) => {
  expect(await outageIn(error, NOW)).toEqual({ limited: true, resetsAt });
});

test.each([
  'Request timed out',
  'API Error: Request rejected (429)',
  'Selected model is at capacity. Please try a different model.',
])('"%s" passes by itself', async (error) => expect(await outageIn(error, NOW)).toEqual({}));

test.each([
  'Invalid API key · Please run /login',
  'Credit balance is too low',
  'status 429: insufficient_quota',
  'You have exceeded the context limit',
])('no wait mends "%s"', async (error) => expect(await outageIn(error, NOW)).toBeUndefined());
