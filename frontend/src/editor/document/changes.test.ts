import { expect, it } from "vitest";

import type { Box } from "../geometry";
import { encode, maskOrEmpty } from "../mask/rle";
import { forSeeds, gridOf, randomMask, randomSize } from "../testing";
import { applyChanges, type Changes, changesSince } from "./changes";
import { type LabelObject, type Labels, newObject } from "./labels";

const SUGGESTION = { mask: { size: [9, 9], counts: "1" }, state: "suggested", model: "prompt-1" } as const;
const NONE = { overwritten: 0, spared: 0, isFinishRefused: false };

function boxed(id: string, right = 5): LabelObject {
  return { ...newObject(1), id, box: [0, 0, right, 5] };
}

function labels(...objects: LabelObject[]): Labels {
  return { complete: false, ignore: null, regions: [], objects };
}

/** Through JSON, as a draft goes. */
function merge(ancestors: Labels[], mine: Labels, theirs: Labels) {
  return applyChanges(JSON.parse(JSON.stringify(changesSince(ancestors, mine))) as Changes, theirs);
}

it("keeps both people's work when they change different objects", () => {
  forSeeds(200, (random) => {
    const [base, mine, theirs, expected]: LabelObject[][] = [[], [], [], []];
    for (const id of "abcdefgh") {
      const [before, after] = [5, 6].map((right) => (random(1) < 0.7 ? [boxed(id, right)] : []));
      const isMine = random(1) < 0.5;
      base.push(...before);
      mine.push(...(isMine ? after : before));
      theirs.push(...(isMine ? before : after));
      expected.push(...after);
    }
    const merged = merge([labels(...base)], labels(...mine), labels(...theirs));
    expect(merged.labels.objects.toSorted((a, b) => a.id.localeCompare(b.id))).toEqual(expected);
    expect(merged.clashes).toEqual(NONE);
  });
});

it("keeps the person's version of an object that both changed, and counts it", () => {
  const mine = labels(boxed("a", 6));
  expect(merge([labels(boxed("a"))], mine, labels(boxed("a", 7)))).toEqual({
    labels: mine,
    clashes: { ...NONE, overwritten: 1 },
  });
  expect(merge([labels(boxed("a"))], mine, labels())).toEqual({
    labels: mine,
    clashes: { ...NONE, overwritten: 1 },
  });
});

it("never deletes work that the person has not seen", () => {
  const theirs = labels(boxed("a", 7));
  expect(merge([labels(boxed("a"))], labels(), theirs)).toEqual({
    labels: theirs,
    clashes: { ...NONE, spared: 1 },
  });
});

it("does not take a model's suggestion for someone's work", () => {
  const prelabelled = labels({ ...boxed("a"), ...SUGGESTION });
  expect(merge([labels(boxed("a"))], labels(), prelabelled)).toEqual({ labels: labels(), clashes: NONE });
});

it("deletes an object whose save arrived unacknowledged", () => {
  const sent = labels(boxed("a"));
  expect(merge([labels(), sent], labels(), sent)).toEqual({ labels: labels(), clashes: NONE });
});

it("merges an object's class and its shape apart, whoever changed which", () => {
  forSeeds(200, (random) => {
    const [mine, theirs] = [0, 1].map(() => ({
      right: 5 + Math.floor(random(3)),
      classId: 1 + Math.floor(random(3)),
    }));
    const version = ({ right, classId }: typeof mine) => labels({ ...boxed("a", right), class_id: classId });
    const merged = merge([labels(boxed("a"))], version(mine), version(theirs));
    const right = mine.right === 5 ? theirs.right : mine.right;
    const classId = mine.classId === 1 ? theirs.classId : mine.classId;
    const isLost = ![5, right].includes(theirs.right) || ![1, classId].includes(theirs.classId);
    expect(merged).toEqual({
      labels: version({ right, classId }),
      clashes: { ...NONE, overwritten: Number(isLost) },
    });
  });
});

it("lets a finish stand only where the other side added nothing but suggestions", () => {
  const finished = { ...labels(), complete: true };
  const guessed = labels({ ...newObject(1), ...SUGGESTION });
  const isComplete = (mine: Labels, theirs: Labels) => merge([labels()], mine, theirs).labels.complete;
  expect([isComplete(finished, guessed), isComplete(guessed, finished)]).toEqual([true, true]);
  expect([isComplete(finished, labels(boxed("a"))), isComplete(labels(boxed("a")), finished)]).toEqual([
    false,
    false,
  ]);
});

it("reproduces any order from any ancestor, and keeps the other side's new objects", () => {
  forSeeds(200, (random) => {
    const shuffled = () =>
      labels(
        ...[..."abcdefg"]
          .map((id) => ({ id, place: random(1) }))
          .filter(() => random(1) < 0.8)
          .sort((a, b) => a.place - b.place)
          .map(({ id }) => boxed(id)),
      );
    const [base, sent, mine] = [shuffled(), shuffled(), shuffled()];
    for (const theirs of [base, sent]) {
      const { objects } = merge([base, sent], mine, labels(...theirs.objects, boxed("new"))).labels;
      expect(objects.filter(({ id }) => id !== "new")).toEqual(mine.objects);
      expect(objects).toHaveLength(mine.objects.length + 1);
    }
  });
});

it("keeps both people's changes of order", () => {
  const [base, mine, theirs] = ["abcdef", "acdefb", "fabcde"].map((ids) =>
    labels(...[...ids].map((id) => boxed(id))),
  );
  expect(merge([base], mine, theirs).labels.objects.map(({ id }) => id)).toEqual([..."facdeb"]);
});

it("merges a lock and a track apart from the object's shape", () => {
  const [base, reshaped, tagged] = [boxed("a"), boxed("a", 7), { ...boxed("a"), locked: true, track: "t" }];
  const both = { labels: labels({ ...reshaped, locked: true, track: "t" }), clashes: NONE };
  expect(merge([labels(base)], labels(reshaped), labels(tagged))).toEqual(both);
  expect(merge([labels(base)], labels(tagged), labels(reshaped))).toEqual(both);
  const unlocked = merge([labels(tagged)], labels({ ...base, track: "t" }), both.labels);
  expect(unlocked.labels.objects).toEqual([{ ...reshaped, locked: null, track: "t" }]);
});

it("takes each ignored pixel and each region from whoever changed it", () => {
  forSeeds(100, (random) => {
    const size = randomSize(random, 8);
    const boxes = [1, 2, 3, 4].map((right): Box => [0, 0, right, 1]);
    const [base, mine, theirs] = [0, 1, 2].map(() => ({
      ...labels(),
      ignore: random(1) < 0.2 ? null : encode(randomMask(random, size), size),
      regions: boxes.filter(() => random(1) < 0.5),
    }));
    const merged = merge([base], mine, theirs).labels;
    const facts = ({ ignore, regions }: Labels) => [
      ...gridOf(maskOrEmpty(ignore), size),
      ...boxes.map((box) => regions.map(String).includes(String(box))),
    ];
    const [before, own, other] = [base, mine, theirs].map(facts);
    expect(facts(merged)).toEqual(own.map((fact, i) => (fact === before[i] ? other[i] : fact)));
  });
});
