/** About `wanted` round numbers, evenly spaced, whose first and last enclose `low` and `high`. */
export function ticks(low: number, high: number, wanted: number, smallestStep = 0): number[] {
  const rough = (high - low || Math.abs(high) || 1) / wanted;
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(
    smallestStep,
    magnitude * [1, 2, 5, 10].find((factor) => factor * magnitude >= rough * 0.999)!,
  );
  const first = Math.floor(low / step);
  const last = Math.max(Math.ceil(high / step), first + 1);
  return Array.from({ length: last - first + 1 }, (_, index) =>
    Number(((first + index) * step).toPrecision(12)),
  );
}
