// Tells a host's limit or outage, which waiting mends, from a failure that it doesn't.

/** The host can't work now, and will again. */
export interface Outage {
  /** Set where a subscription's usage limit is reached, which can last hours. */
  limited?: true;
  /** When the host says that the limit ends. */
  resetsAt?: number;
  /** Set where only a script's last line says so, which may as well be a failing test's. */
  guessed?: true;
}

/** These may go on to suggest /login or an API key, and are limits all the same. */
const LIMIT =
  /\b(hit|reached|exceeded) (your|the) [\w. -]{0,30}limit|\b(usage|session|weekly|daily|hour|opus|sonnet) limit|out of (extra )?usage/i;
const BUSY = /rate[ _-]?limit|too many requests|overloaded|high demand|at capacity|\((429|5\d\d)\)/i;
const SERVER_ERROR =
  /(temporarily|service) unavailable|bad gateway|internal server error|(status|error|http)\D{0,12}\b(429|5\d\d)\b/i;
const UNREACHED =
  /ECONN(RESET|REFUSED)|ETIMEDOUT|ENOTFOUND|connection (error|refused|failed)|unable to connect|stream disconnected|request timed out/i;
const LOGIN =
  /\b(401|403)\b|unauthori[sz]ed|authenticat|not logged in|log ?in\b|api[ _-]?key|credit balance|insufficient_quota|billing/i;
/** A limit on one request or one chat, which no wait lifts. */
const LASTING_LIMIT = /\b(context|token|output|size|length|turn)s? (window )?limit/i;

/** Hosts give the minute of a reset and not its second, so one just past is not tomorrow's. */
const ROUNDING_MS = 5 * 60_000;

/** A zone's distance from UTC, in minutes. Undefined for a name that is no zone. */
function offsetOf(timeZone: string, now: number): number | undefined {
  try {
    const written = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }).format(now);
    const [, sign = '+', hours = '0', minutes = '0'] = /GMT([+-])(\d\d):(\d\d)/.exec(written) ?? [];
    return Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes));
  } catch {
    return undefined;
  }
}

/** The time in words such as "resets 9:54pm (Europe/Paris)", "try again at Jan 5th, 2027 3:45 PM" or "try again in 2 hours". */
async function statedReset(error: string, now: number): Promise<number | undefined> {
  const seconds = /\|(\d{10})\b/.exec(error)?.[1];
  if (seconds) return Number(seconds) * 1000;
  const [, words, zone] = /(?:\bresets?|try again) ([^(\n·]{1,60})(?:\(([\w/+-]+)\))?/i.exec(error) ?? [];
  if (words === undefined) return undefined;
  const { parseDate } = await import('chrono-node/en');
  const instant = new Date(words.startsWith('in ') ? now : now - ROUNDING_MS);
  return parseDate(words, { instant, timezone: zone && offsetOf(zone, now) }, { forwardDate: true })?.getTime();
}

/** What a host's error says, for where it gives no fields that tell. */
export async function outageIn(error: string, now = Date.now()): Promise<Outage | undefined> {
  if (LASTING_LIMIT.test(error) && !BUSY.test(error)) return undefined;
  if (LIMIT.test(error)) return { limited: true, resetsAt: await statedReset(error, now) };
  const isPassing = [BUSY, SERVER_ERROR, UNREACHED].some((pattern) => pattern.test(error));
  if (!isPassing || (LOGIN.test(error) && !/rate[ _-]?limit/i.test(error))) return undefined;
  const resetsAt = await statedReset(error, now);
  return resetsAt === undefined ? {} : { limited: true, resetsAt };
}
