/** What a person can say of a whole sequence. Each throws if it is not stored. */
import { plural } from "../../components/format";
import type { OpenSequence } from "./openSequence";
import { acceptFrames, finishSequence, reviewSequence, type SequenceDetail } from "./requests";

const CHANGED = "Someone else has just changed this sequence. Look at it, then try again.";

/** What finishing would say that the person may not mean, as after pressing the key from habit on the first frame. */
export function doubtsOf({ frames, seen }: OpenSequence): string[] {
  const { imageIds, states } = frames.state;
  const empty = states.filter((state) => state === "empty").length;
  const unseen = states.filter((state, index) => state === "suggested" && !seen.has(imageIds[index])).length;
  return [
    empty > 0 && `${plural(empty, frames.word)} with nothing marked will count as showing nothing.`,
    unseen > 0 &&
      `The suggestions on ${plural(unseen, frames.word)} that you have not opened will be accepted.`,
  ].filter((doubt) => doubt !== false);
}

async function latest({ frames }: OpenSequence): Promise<SequenceDetail> {
  await frames.refresh();
  const { detail, problem } = frames.state;
  if (problem !== null || !detail) throw new Error(problem ?? CHANGED);
  return detail;
}

/** The sequence as stored, with all of the person's work and nothing of anyone else's that the strip has not shown. */
async function asShown(sequence: OpenSequence): Promise<SequenceDetail> {
  const { arrivals } = sequence;
  await sequence.save();
  const detail = await latest(sequence);
  if (sequence.arrivals !== arrivals) throw new Error(CHANGED);
  return detail;
}

async function acceptAll({ id, frames: { positions, states } }: SequenceDetail): Promise<void> {
  if (states.includes("suggested")) await acceptFrames(id, { first: positions[0], last: positions.at(-1)! });
}

/** Accepts every suggestion, and finishes every frame. Returns the frames that were not finished before. */
export async function finishWhole(sequence: OpenSequence): Promise<number[]> {
  const detail = await asShown(sequence);
  await acceptAll(detail);
  await finishSequence(detail.id);
  return detail.frames.image_ids.filter((_, index) => !detail.frames.complete[index]);
}

export async function reviewWhole(sequence: OpenSequence, verdict: "accept" | "send_back", comment: string) {
  let detail = await asShown(sequence);
  const { complete, states } = detail.frames;
  if (!complete.includes(true))
    throw new Error("This sequence is not finished, so there is nothing to review.");
  // Left as suggestions, the masks that the reviewer added would be missing from exports.
  if (verdict === "accept" && !complete.includes(false) && states.includes("suggested")) {
    await acceptAll(detail);
    detail = await latest(sequence);
  }
  if ((await reviewSequence(detail, verdict, comment)).outdated > 0) throw new Error(CHANGED);
}
