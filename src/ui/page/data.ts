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
  seq: number;
  readOnly: string | null;
  /** Counts the seconds, for what changes without a row in the ledger. */
  beat: number;
}

export const SessionContext = createContext<Session>({ project: '', seq: 0, readOnly: null, beat: 0 });

const token = (): string => new URLSearchParams(location.search).get('token') ?? '';

export const path = (...parts: string[]): string => parts.map((part) => `/${encodeURIComponent(part)}`).join('');
export const link = (...parts: string[]): string => `#${path(...parts)}`;
export const artifactUrl = (...parts: string[]): string => `/api${path(...parts)}?token=${token()}`;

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

/** Loads a route, and again when the ledger grows and every `seconds`. With 0, it loads just once. What is shown stays until more comes. */
export function useData<T>(route: string, seconds = 5): Partial<Result<T>> {
  const { seq, beat } = useContext(SessionContext);
  const [loaded, setLoaded] = useState<{ route: string; stamp: string; result: Result<T> }>();
  const [loading, setLoading] = useState(false);
  const stamp = seconds > 0 ? `${seq} ${Math.floor(beat / seconds)}` : '';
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
