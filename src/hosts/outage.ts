const LOGIN =
  /\b(401|403)\b|unauthori[sz]ed|authenticat|not logged in|log ?in\b|api[ _-]?key|credit balance|insufficient_quota|billing/i;
const PASSING =
  /rate[ _-]?limit|usage limit|hit your limit|too many requests|overloaded|high demand|temporarily unavailable|service unavailable|bad gateway|internal server error|(status|error|http)\D{0,12}\b(429|5\d\d)\b|ECONN(RESET|REFUSED)|ETIMEDOUT|ENOTFOUND|connection (error|refused|failed)|unable to connect|stream disconnected/i;

/** Whether a host's error is one that waiting mends: a rate limit or an outage, and not a login that is missing. */
export const isPassing = (error: string): boolean =>
  PASSING.test(error) && (!LOGIN.test(error) || /rate[ _-]?limit/i.test(error));
