import { graphlib, layout } from '@dagrejs/dagre';
import { useMemo } from 'preact/hooks';
import type { GoalView } from '../../usecases/status/goal-view.ts';
import { Some } from './controls.tsx';
import { Scroll, Trouble, toneOf } from './parts.tsx';

/** Beyond this many tasks or arrows a drawing is no help and is slow to make, so the waves are listed. */
const MOST_DRAWN = 80;
const MOST_ARROWS = 240;
const [WIDTH, HEIGHT, TOP] = [196, 54, 26];

type Point = { x: number; y: number };

interface Props {
  goal: GoalView;
  linkTo(id: string): string;
  /** For a page that has no script with which to show more. */
  whole?: boolean;
}

const cut = (text: string, most: number): string => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** A long id keeps the part in which it differs from the id that is most like it. */
function shortId(id: string, all: readonly string[], most: number): string {
  const sharedWith = (other: string) => [...id, ''].findIndex((letter, at) => letter !== other[at]);
  const shared = Math.max(0, ...all.filter((other) => other !== id).map(sharedWith));
  if (id.length <= most || shared < most - 1) return cut(id, most);
  return cut(`…${id.slice(Math.min(shared - 3, id.length - most + 1))}`, most);
}

const toneOfTask = ({ state, unproven }: Pick<GoalView['tasks'][number], 'state' | 'unproven'>): string =>
  toneOf(state === 'landed' && unproven > 0 ? 'unproven' : state);

function arrange({ tasks, waves }: GoalView) {
  const graph = new graphlib.Graph().setGraph({ rankdir: 'LR', nodesep: 14, ranksep: 48, marginx: 4, marginy: 4 });
  const waveOf = new Map(waves.flatMap((wave, at) => wave.map((id) => [id, at])));
  for (const id of waveOf.keys()) graph.setNode(`:${id}`, { width: WIDTH, height: HEIGHT });
  // An arrow is as long as the waves that it crosses, which keeps each task in its wave's column.
  const arrows = tasks.flatMap(({ id, after }) => after.map((from) => ({ from, to: id })));
  for (const { from, to } of arrows)
    graph.setEdge(`:${from}`, `:${to}`, { minlen: (waveOf.get(to) ?? 1) - (waveOf.get(from) ?? 0) });
  layout(graph);
  const at = (id: string): Point => graph.node(`:${id}`) ?? { x: 0, y: 0 };
  const bends = (from: string, to: string): Point[] => graph.edge(`:${from}`, `:${to}`).points.slice(1, -1);
  const curve = ({ from, to }: (typeof arrows)[number]) => {
    const points = [
      { x: at(from).x + WIDTH / 2, y: at(from).y },
      ...bends(from, to).slice(1, -1),
      { x: at(to).x - WIDTH / 2, y: at(to).y },
    ];
    return points
      .map(({ x, y }, nth) =>
        points[nth - 1]
          ? `C${((points[nth - 1]?.x ?? 0) + x) / 2},${points[nth - 1]?.y} ${((points[nth - 1]?.x ?? 0) + x) / 2},${y} ${x},${y}`
          : `M${x},${y}`,
      )
      .join('');
  };
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, at, arrows: arrows.map((arrow) => ({ ...arrow, d: curve(arrow) })) };
}

function Drawing({ goal, linkTo }: Props) {
  const { tasks, waves, critical } = goal;
  const { width, height, at, arrows } = useMemo(
    () => arrange(goal),
    [JSON.stringify([waves, tasks.map(({ after }) => after)])],
  );
  const onPath = (from: string, to: string) => critical.includes(from) && critical[critical.indexOf(from) + 1] === to;
  const drawn = waves.flat().flatMap((id) => tasks.find((task) => task.id === id) ?? []);
  return (
    <Scroll label="The tasks, by wave" tall>
      {/* biome-ignore lint/a11y/noSvgWithoutTitle: it is a set of links, and its region has the name. */}
      <svg class="graph" width={width} height={height + TOP} viewBox={`0 ${-TOP} ${width} ${height + TOP}`}>
        {waves.map(([first = ''], nth) => (
          <text key={first} class="label" x={at(first).x - WIDTH / 2} y={-10}>
            Wave {nth + 1}
          </text>
        ))}
        {arrows.map(({ from, to, d }) => (
          <path key={d} d={d} class={onPath(from, to) ? 'critical' : ''} />
        ))}
        {drawn.map(({ id, title, state, unproven }) => (
          <g
            key={id}
            class={`node ${toneOfTask({ state, unproven })}`}
            transform={`translate(${at(id).x - WIDTH / 2},${at(id).y - HEIGHT / 2})`}
          >
            <a href={linkTo(id)}>
              <title>{`${id}: ${title}, ${state}${unproven > 0 ? `, ${unproven} unproven` : ''}`}</title>
              <rect width={WIDTH} height={HEIGHT} rx={8} />
              <text x={12} y={22} class="id">
                {shortId(id, waves.flat(), unproven > 0 ? 10 : 13)}
              </text>
              <text x={WIDTH - 12} y={22} class="state" text-anchor="end">
                {unproven > 0 ? `${unproven} unproven` : state}
              </text>
              <text x={12} y={41} class="title">
                {cut(unproven > 0 ? `${state} · ${title}` : title, 23)}
              </text>
            </a>
          </g>
        ))}
      </svg>
    </Scroll>
  );
}

function Listing({ goal: { tasks, waves }, linkTo, whole }: Props) {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  return (
    <Some items={waves} step={whole ? Infinity : 12}>
      {(wave, nth) => (
        <div key={nth} class="row wave">
          <span class="label">
            Wave {nth + 1}: {wave.filter((id) => byId.get(id)?.state === 'landed').length} of {wave.length} landed
          </span>
          <Some items={wave.flatMap((id) => byId.get(id) ?? [])} step={whole ? Infinity : 40}>
            {({ id, title, state, unproven }) => (
              <a key={id} href={linkTo(id)} class={`badge ${toneOfTask({ state, unproven })}`} title={title}>
                {id} · {unproven > 0 ? `${unproven} unproven` : state}
              </a>
            )}
          </Some>
        </div>
      )}
    </Some>
  );
}

export function Graph(props: Props) {
  const { tasks, critical, problems } = props.goal;
  if (problems)
    return (
      <Trouble
        error={{ message: 'The plan cannot be read.', problems, fix: 'Correct it, and its tasks will show here.' }}
      />
    );
  if (tasks.length === 0)
    return (
      <p class="quiet">
        There is no task yet. Write a story, or run <code>pawl plan revise {props.goal.goal}</code>.
      </p>
    );
  const planned = new Set(props.goal.waves.flat());
  const unplanned = tasks.flatMap(({ id }) => (planned.has(id) ? [] : id));
  const small = tasks.length <= MOST_DRAWN && tasks.flatMap(({ after }) => after).length <= MOST_ARROWS;
  return (
    <>
      {small ? <Drawing {...props} /> : <Listing {...props} />}
      {unplanned.length > 0 && <p class="quiet text">Landed, and no longer in the plan: {unplanned.join(', ')}</p>}
      {critical.length > 1 && (
        <p class="quiet text">
          Critical path: {critical.slice(0, 12).join(' → ')}
          {critical.length > 12 && ` and ${critical.length - 12} more`}
        </p>
      )}
    </>
  );
}
