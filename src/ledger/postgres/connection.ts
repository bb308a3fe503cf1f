import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { asset } from '../../assets.ts';
import { Fault } from '../../core/stop.ts';
import { installCommand, pathOf } from '../../process/optional.ts';
import { KEY, type Outcome, PATIENCE_MS, QUERY_MS, type Question, type Setup } from './protocol.ts';

export const REMEDY = 'Check PAWL_DATABASE_URL, and that the server is up.';

/** One connection to PostgreSQL, which is made at the first query and made again when it is lost. */
export class Connection {
  /** The session locks that it holds. */
  readonly held = new Set<string>();
  readonly name: string;
  private line?: Pick<Setup, 'port' | 'answered'>;

  constructor(private readonly url: string | undefined) {
    const { host, pathname } = URL.canParse(url ?? '') ? new URL(url ?? '') : { host: '', pathname: '' };
    this.name = `postgres://${host}${pathname}`;
  }

  /** `harmless` is the code of an error that stands for no rows. */
  query<Row>(sql: string, values?: unknown[], harmless?: string): Row[] {
    const answer = this.ask({ sql, values });
    // The driver types no row. Those of the ledger are checked against their hashes before anything reads them.
    if (answer && 'rows' in answer) return answer.rows as Row[];
    if (harmless && answer?.code === harmless) return [];
    throw new Fault(`The ledger ${this.name} can't be used: ${answer?.error ?? 'it does not answer'}.`, REMEDY);
  }

  /** It can't fail: a connection that is lost holds no lock. */
  release(lock: string): void {
    this.held.delete(lock);
    this.ask({ sql: `SELECT pg_advisory_unlock(${KEY})`, values: [lock], once: true });
  }

  private ask(question: Omit<Question, 'held'>): Outcome | undefined {
    this.line ??= this.open();
    const { port, answered } = this.line;
    Atomics.store(answered, 0, 0);
    port.postMessage({ ...question, held: [...this.held] } satisfies Question);
    Atomics.wait(answered, 0, 0, PATIENCE_MS + 2 * QUERY_MS);
    const answer: Outcome | undefined = receiveMessageOnPort(port)?.message;
    // A late answer must not be taken for the next question's.
    if (!answer) this.line = undefined;
    return answer;
  }

  private open(): Pick<Setup, 'port' | 'answered'> {
    const [url, driver] = [this.url, pathOf('pg')];
    if (!url || !/^postgres(ql)?:\/\//.test(url)) {
      const fix = 'Set it in the environment, as postgres://user:password@host/database.';
      throw new Fault(
        `The ledger is in PostgreSQL, and PAWL_DATABASE_URL is ${url ? 'no such address' : 'not set'}.`,
        fix,
      );
    }
    if (!driver)
      throw new Fault('The ledger is in PostgreSQL, which needs an optional package.', `${installCommand(['pg'])}`);
    const { port1, port2: port } = new MessageChannel();
    const answered = new Int32Array(new SharedArrayBuffer(4));
    const workerData: Setup = { driver, url, port, answered };
    new Worker(asset('postgres.cjs'), { workerData, transferList: [port] }).unref();
    return { port: port1, answered };
  }
}
