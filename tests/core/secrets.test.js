import fc from 'fast-check';
import { expect, test } from 'vitest';
import { secretNames, secretValues, withoutSecrets } from '../../src/core/secrets.ts';
import { Capture } from '../../src/process/capture.ts';

const VALUE = 'dummy-value-4711';

test.each([
  'API_KEY',
  'apiKey',
  'DB_PASS',
  'MYSQL_PWD',
  'PGPASSWORD',
  'GH_TOKEN',
  'npm_config__authToken',
  'SENTRY_DSN',
  'SLACK_WEBHOOK_URL',
])('%s is a secret', (name) => expect(secretNames({ [name]: VALUE })).toEqual([name]));

test.each([
  'PWD',
  'OLDPWD',
  'PATH',
  'GIT_AUTHOR_NAME',
  'GIT_CONFIG_KEY_0',
  'MAX_TOKENS',
  'SSH_AUTH_SOCK',
  'KEYBOARD',
  'AUTH_URL',
  'TOKEN_FILE',
])('%s is none', (name) => expect(secretNames({ [name]: VALUE })).toEqual([]));

test('of a URL only the password is blotted, however a program spells it', () => {
  const secrets = secretValues({ DATABASE_URL: 'postgres://shop:p%40ss-4711@db.invalid/shop' });
  expect(withoutSecrets('shop:p%40ss-4711@db.invalid p@ss-4711', secrets)).toBe('shop:[secret]@db.invalid [secret]');
});

test.each(['', 'a:', 'bot:', 'user:'])('a secret after %j in base64 is blotted', (prefix) => {
  const printed = Buffer.from(`${prefix}${VALUE}`).toString('base64');
  expect(withoutSecrets(printed, secretValues({ API_KEY: VALUE }))).toMatch(/^.{0,8}\[secret\].{0,4}$/);
});

test('a secret is blotted out of a stream wherever its chunks are cut', () => {
  const secrets = secretValues({ A_KEY: 'abcabd€', B_KEY: 'bd€-and-more', C_KEY: 'first line\nsecond line' });
  const pieces = fc.array(fc.constantFrom('abcabd€', 'abc', ' bd€-and-more', 'first line\n', 'second', ' ', 'é'));
  fc.assert(
    fc.property(pieces, fc.integer({ min: 1, max: 9 }), (parts, size) => {
      const [bytes, capture] = [Buffer.from(parts.join('')), new Capture(secrets)];
      for (let at = 0; at < bytes.length; at += size) capture.add(bytes.subarray(at, at + size));
      expect(capture.finish().text).toBe(withoutSecrets(parts.join(''), secrets));
    }),
    { seed: 1 },
  );
});
