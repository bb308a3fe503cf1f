import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { Problem } from '../../core/stop.ts';

export interface Failure {
  message: string;
  fix: string;
  problems?: Problem[];
}

export interface Session {
  project: string;
  /** Changes when the server is started again. */
  started: string;
  seq: number;
  /** The commit of the checkout. */
  head?: string;
  /** By goal, the runs that were started from here: that one is going, or why it stopped. */
  runs: Record<string, 'going' | Failure>;
  readOnly: string | null;
  /** Counts the seconds, for what changes without a row in the ledger. */
  beat: number;
}

export const SessionContext = createContext<Session>({
  project: '',
  started: '',
  seq: 0,
  runs: {},
  readOnly: null,
  beat: 0,
});

const token = (): string => new URLSearchParams(location.search).get('token') ?? '';

export const path = (...parts: string[]): string => parts.map((part) => `/${encodeURIComponent(part)}`).join('');
export const link = (...parts: string[]): string => `#${path(...parts)}`;
export const artifactUrl = (...parts: string[]): string => `/api${path(...parts)}?token=${token()}`;

export const query = (goal: string, what: string, fields: Record<string, string>): string =>
  `${path('goals', goal, what)}?${new URLSearchParams(fields)}`;
export const downloadUrl = (route: string): string => `/api${route}&token=${token()}`;

export type Result<T> = { data: T; error?: undefined } | { data?: undefined; error: Failure };

export async function call<T>(route: string, body?: object): Promise<Result<T>> {
  const headers = { authorization: `Bearer ${token()}`, 'content-type': 'application/json' };
  try {
    const response = await fetch(`/api${route}`, {
      headers,
      ...(body ? { method: 'POST', body: JSON.stringify(body) } : {}),
    });
    if (response.status === 401)
      return {
        error: {
          message: 'This link is no longer valid.',
          fix: 'Open the one that `pawl ui` printed in your terminal.',
        },
      };
    const json = await response.json();
    return response.ok ? { data: json } : json;
  } catch {
    return {
      error: {
        message: 'pawl ui is not answering.',
        fix: 'Start it again with `pawl ui`. This page will pick up by itself.',
      },
    };
  }
}

/** Loads a route, and again when the ledger grows and every `seconds`. With 0, only when the server restarts or HEAD moves. What is shown stays until more comes. */
export function useData<T>(route: string, seconds = 5): Partial<Result<T>> {
  const { seq, beat, started, head } = useContext(SessionContext);
  const [loaded, setLoaded] = useState<{ route: string; stamp: string; result: Result<T> }>();
  const [loading, setLoading] = useState(false);
  const stamp = seconds > 0 ? `${started} ${seq} ${Math.floor(beat / seconds)}` : `${started} ${head}`;
  useEffect(() => {
    if (loading || (loaded?.route === route && loaded.stamp === stamp)) return;
    setLoading(true);
    call<T>(route).then((result) => {
      setLoaded({ route, stamp, result });
      setLoading(false);
    });
  }, [route, stamp, loading]);
  return loaded?.route === route ? loaded.result : {};
}

/** Text that a person has typed and not sent. The browser keeps it, so it is still there under the link of a restarted server. */
export function useDraft(name: string): [string | undefined, (text: string | undefined) => void] {
  const key = `${useContext(SessionContext).project} ${name}`;
  const [, redraw] = useState({});
  const keep = (text: string | undefined) => {
    if (text === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
    redraw({});
  };
  return [localStorage.getItem(key) ?? undefined, keep];
}
