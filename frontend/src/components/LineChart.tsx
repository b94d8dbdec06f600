import { Box, Group, Text } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";

import { ticks } from "./ticks";

export interface Series {
  name: string;
  points: readonly (readonly [x: number, y: number])[];
  /** Something to compare with: grey and dashed. */
  reference?: boolean;
}

interface Props {
  label: string;
  series: Series[];
  xTitle?: string;
  formatX?: (x: number) => string;
  fromZero?: boolean;
  height?: number;
}

const MARGIN = { left: 44, right: 24, top: 10, bottom: 24 };
const MOST_DOTS = 40;
const COLOURS = ["brand", "violet", "orange", "blue"].map((name) => `var(--mantine-color-${name}-text)`);
const MUTED = "var(--mantine-color-dimmed)";

function scale(marks: number[], start: number, end: number): (value: number) => number {
  if (marks.length === 1) return () => (start + end) / 2;
  return (value) => start + ((value - marks[0]) / (marks.at(-1)! - marks[0])) * (end - start);
}

/** Its x values are whole numbers, such as steps, masks or days. */
export function LineChart({ label, series, xTitle, formatX = String, fromZero, height = 190 }: Props) {
  const { ref, width } = useElementSize();
  const xs = series.flatMap(({ points }) => points.map(([x]) => x));
  const ys = series.flatMap(({ points }) => points.map(([, y]) => y));
  if (xs.length === 0) return null;

  const [left, right] = [Math.min(...xs), Math.max(...xs)];
  const xMarks = left === right ? [left] : ticks(left, right, Math.max(2, width / 110), 1);
  const yMarks = ticks(fromZero ? 0 : Math.min(...ys), Math.max(...ys), 4);
  const toX = scale(xMarks, MARGIN.left, width - MARGIN.right);
  const toY = scale(yMarks, height - MARGIN.bottom, MARGIN.top);
  const lines = series.map((line, index) => ({
    ...line,
    stroke: line.reference ? MUTED : COLOURS[index % COLOURS.length],
    dashes: line.reference ? "5 4" : undefined,
  }));

  return (
    <Box ref={ref} miw={0}>
      <svg
        role="img"
        aria-label={label}
        width="100%"
        height={height}
        fontSize={11}
        fill={MUTED}
        display="block"
      >
        {yMarks.map((y) => (
          <g key={y} transform={`translate(0 ${toY(y)})`}>
            <line x1={MARGIN.left} x2={width - MARGIN.right} stroke={MUTED} opacity={0.2} />
            <text x={MARGIN.left - 8} dy="0.32em" textAnchor="end">
              {y}
            </text>
          </g>
        ))}
        {xMarks.map((x) => (
          <text key={x} x={toX(x)} y={height - 6} textAnchor="middle">
            {formatX(x)}
          </text>
        ))}
        {lines.map(({ name, points, stroke, dashes }) => (
          <g key={name}>
            <polyline
              points={points.map(([x, y]) => `${toX(x)},${toY(y)}`).join(" ")}
              fill="none"
              stroke={stroke}
              strokeWidth={2}
              strokeDasharray={dashes}
              strokeLinejoin="round"
            />
            {points.length <= MOST_DOTS &&
              points.map(([x, y], index) => (
                <circle key={index} cx={toX(x)} cy={toY(y)} r={3.5} fill={stroke}>
                  <title>{`${name}, ${formatX(x)}: ${Number(y.toPrecision(3))}`}</title>
                </circle>
              ))}
          </g>
        ))}
      </svg>
      <Group gap="md" justify="space-between" pl={MARGIN.left} pr={MARGIN.right}>
        <Group gap="md">
          {lines.map(({ name, stroke, dashes }) => (
            <Group key={name} gap={6}>
              <svg width={16} height={4} aria-hidden>
                <line x2={16} y1={2} y2={2} stroke={stroke} strokeWidth={2} strokeDasharray={dashes} />
              </svg>
              <Text size="xs">{name}</Text>
            </Group>
          ))}
        </Group>
        <Text size="xs" c="dimmed">
          {xTitle}
        </Text>
      </Group>
    </Box>
  );
}
