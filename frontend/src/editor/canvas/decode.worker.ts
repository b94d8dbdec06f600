/** Decodes an image and halves it until it is small, off the main thread. Answers null if it cannot. */
const SMALLEST_SIDE = 1024;

async function decodeLevels(file: Blob): Promise<ImageBitmap[]> {
  let level = await createImageBitmap(file);
  const levels = [level];
  while (Math.max(level.width, level.height) > 2 * SMALLEST_SIDE) {
    level = await createImageBitmap(level, {
      resizeWidth: Math.ceil(level.width / 2),
      resizeHeight: Math.ceil(level.height / 2),
      resizeQuality: "low",
    });
    levels.push(level);
  }
  return levels;
}

onmessage = ({ data, ports: [port] }: MessageEvent<Blob>) => {
  decodeLevels(data).then(
    (levels) => port.postMessage(levels, levels),
    () => port.postMessage(null),
  );
};
