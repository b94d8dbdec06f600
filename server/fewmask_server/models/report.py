"""Is it good enough, and what next?"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate, islice

from sqlalchemy import select, text
from sqlalchemy.orm import Session

from fewmask_ml.audit import audit
from fewmask_ml.backbones import STOCK_NAME
from fewmask_ml.catalogue import SLOTS, Slot
from fewmask_ml.evaluation.gate import LEAST_IMAGES
from fewmask_server.annotations.reader import labelled_object, read_labels
from fewmask_server.context import Context
from fewmask_server.images.tables import DISPUTED, LIVE, MASKED, WEAK, Image
from fewmask_server.learning.service import offer_threshold
from fewmask_server.learning.tables import LearningRow
from fewmask_server.models import service
from fewmask_server.models.pool import (
    CHECKED_FROM,
    FIRST_MASKS,
    count_images,
    holds_out,
    pool_counts,
    sample_of,
)
from fewmask_server.models.schemas import Advice, LearningPoint, PoolCounts, Report, ScoredImage, Version
from fewmask_server.models.tables import ImageScoreRow, VersionRow

_AUDITED_IMAGES, _AUDITED_MASKS = 200, 1000
_IMAGES_NAMED = 20
_MORE_MASKS = 1.25
_PLATEAU = 0.01


def build_report(context: Context, project_id: int) -> Report:
    with context.database.read() as session:
        counts = pool_counts(session, project_id)
        versions = service.describe(session, project_id).versions
        # By their state, which an index holds, so that no image's row is visited.
        finished = count_images(session, project_id, LIVE, Image.state.in_(("complete", "accepted")))
        disputed = count_images(session, project_id, DISPUTED)
        bare = count_images(session, project_id, WEAK, Image.suggested_count == 0)
        untouched = count_images(
            session, project_id, LIVE, Image.state == "unlabelled", Image.doubt.is_(None)
        )
        learns = offer_threshold(session, context.settings, project_id) is not None
        learner = session.get(LearningRow, project_id)
        at_rest = not (learner and (learner.due or learner.chosen_slots))
    # Learnt versions come and go, and so would their points.
    lasting = [version for version in versions if version.pinned or not version.learnt]
    newest_measure = {s.slot: s.measure for v in reversed(versions) for s in v.scores}
    curve = sorted(
        (
            LearningPoint(version=v.name, slot=s.slot, masks=v.masks, iou=s.iou, stock_iou=s.stock_iou)
            for v in reversed(lasting)
            for s in v.scores
            # Scores by another measure, from an earlier release, would bend the curve.
            if s.measure == newest_measure[s.slot]
            if s.basis == "held-out" and s.iou is not None
        ),
        key=lambda point: point.masks,
    )
    live = {slot: version for version in versions for slot in version.live_slots}
    # Where it learns, an untouched image opens with offers.
    to_prelabel = bare + untouched * ("automatic" in live and not learns)
    advice = [
        *_on_odd_labels(context, project_id),
        *(_on_learning(counts, live, at_rest) if learns else _on_training(counts, versions, finished)),
        *_on_scores(counts, versions),
        *_on_held_out(context, project_id, counts, live),
        *_on_labelling(counts, live, disputed, to_prelabel),
        *_on_curve(curve),
    ]
    if not counts.images:
        advice = [
            Advice(code="add-images", text="Add some images: drop files, a folder or a zip on the project.")
        ]
    return Report(pool=counts, learning_curve=curve, advice=advice)


def _on_odd_labels(context: Context, project_id: int) -> Iterator[Advice]:
    """Only the newest images, since pages ask for the report often."""
    masked = select(Image.id, Image.mask_count).where(Image.project_id == project_id, text(MASKED))
    with context.database.read() as session:
        newest = session.execute(masked.order_by(Image.id.desc()).limit(_AUDITED_IMAGES)).all()
    masks_before = accumulate((row.mask_count for row in newest), initial=0)
    wanted = [row.id for row, masks in zip(newest, masks_before, strict=False) if masks < _AUDITED_MASKS]
    samples = {
        labels.image.id: sample_of(context.storage, labels)
        for labels in read_labels(context.database, project_id, Image.id.in_(wanted))
    }
    found = audit(list(samples.values()))

    def about(keys: Collection[str], words: str) -> Advice:
        image_ids = [image_id for image_id, sample in samples.items() if sample.key in keys]
        return Advice(code="odd-labels", text=words, image_ids=image_ids[:_IMAGES_NAMED])

    if specks := found.speck_classes:
        yield about(
            {
                sample.key
                for sample in found.samples
                if any(each.class_id in specks for each in sample.objects)
            },
            f"{len(specks)} classes hold nothing but specks, as when a blurred or JPEG mask is imported with "
            "each grey value as a class. Delete or merge those classes, or import the masks again.",
        )
    if found.inverted:
        yield about(
            found.inverted,
            f"A mask looks inverted on {_images(len(found.inverted))}: it runs all round the edge, unlike "
            "the rest of its class. Such masks are not learnt from. Correct or delete them.",
        )
    if found.surrounded_only:
        yield about(
            found.surrounded_only,
            f"The masks of {_images(len(found.surrounded_only))} run all round the edge, so they may be "
            "inverted. Unless you meant to mark the background, import or draw them again.",
        )


def _on_learning(counts: PoolCounts, live: Mapping[Slot, Version], at_rest: bool) -> Iterator[Advice]:
    """Saving starts the learner, so only masks that came another way, as by an import, can be waiting."""
    learnt = max((version.masked_images for version in live.values()), default=0)
    if not counts.masked_images:
        yield Advice(
            code="confirm-masks", text="Finish an image with its masks, and learning starts by itself."
        )
    elif at_rest and (new := _worth_learning(counts, learnt) if learnt else counts.masked_images):
        yield Advice(code="learn", text=f"The models have not learnt from the masks of {_images(new)} yet.")


def _on_training(counts: PoolCounts, versions: Sequence[Version], finished: int) -> Iterator[Advice]:
    """For a project whose learning is switched off."""
    own = [version for version in versions if not version.uploaded]
    if not own and counts.masked_images < FIRST_MASKS:
        missing = FIRST_MASKS - counts.masked_images
        yield Advice(code="confirm-masks", text=f"Confirm masks on {_images(missing, 'more ')}, then train.")
    elif not own:
        yield Advice(
            code="train", text="There are enough masks for a first model. Learning is off, so train one."
        )
    elif new := _worth_learning(counts, own[0].masked_images):
        more = _images(new, "more masked ")
        yield Advice(code="train", text=f"There are {more} than {own[0].name} learnt from. Train again.")
    elif counts.weak_images >= CHECKED_FROM and not any(map(_learnt_from_weak_labels, own)):
        cure = (
            "Train with the recommended method."
            if finished
            else "Finish some images, so that it can learn the background."
        )
        yield Advice(code="train", text=f"No version has learnt from the boxes and points yet. {cure}")


def _worth_learning(counts: PoolCounts, learnt: int) -> int:
    """How many masked images there are beyond those learnt from, or 0 if too few to make a difference."""
    checked = holds_out(counts.masked_images, counts.held_out_masked_images)
    usable = counts.masked_images - counts.held_out_masked_images * checked
    return usable - learnt if usable >= max(learnt * _MORE_MASKS, learnt + FIRST_MASKS) else 0


def _on_scores(counts: PoolCounts, versions: Sequence[Version]) -> Iterator[Advice]:
    newest = next((version for version in versions if not version.uploaded), None)
    if newest is None:
        return
    lost = next((score for score in newest.scores if not score.passed), None)
    if lost and not (newest.live_slots or newest.learnt):
        yield Advice(code="held-back", text=f"{newest.name} is not live. {lost.reason}")
    if counts.masked_images < CHECKED_FROM:
        yield Advice(
            code="unchecked",
            text=f"Scores so far show only how a model fits its own masks. Confirm masks on "
            f"{_images(CHECKED_FROM - counts.masked_images, 'more ')} to get an honest one.",
        )


def _learnt_from_weak_labels(version: Version) -> bool:
    return version.method != "prompt" and version.weak_labels > 0


def _on_held_out(
    context: Context, project_id: int, counts: PoolCounts, live: Mapping[Slot, Version]
) -> Iterator[Advice]:
    if counts.masked_images < CHECKED_FROM:
        return
    baselines = {version.name for version in live.values()} | (set() if "box" in live else {STOCK_NAME})
    held_out = Image.held_out.is_(True)
    fair, to_correct = 0, []
    for labels in read_labels(context.database, project_id, held_out, Image.mask_count > 0):
        if all(labelled_object(item).made_by in baselines for item in labels.objects if item.is_confirmed):
            to_correct.append(labels.image.id)
        elif (fair := fair + 1) == LEAST_IMAGES:
            return
    wanted = LEAST_IMAGES - fair
    unmasked = (
        labels.image.id
        for labels in read_labels(context.database, project_id, held_out, Image.mask_count == 0)
    )
    yield Advice(
        code="correct-held-out",
        text="Too few held-out masks can tell one version from another: a model's own mask always "
        f"favours it. Draw by hand the masks of {_images(wanted, 'held-out ')}.",
        image_ids=[*to_correct, *islice(unmasked, wanted)][:wanted],
    )


def _on_labelling(
    counts: PoolCounts, live: Mapping[Slot, Version], disputed: int, without_suggestions: int
) -> Iterator[Advice]:
    if disputed:
        text = f"The model strongly disputes the masks of {_images(disputed)}. Give them a second look."
        yield Advice(code="second-look", text=text)
    if not live:
        return
    unlabelled = counts.images - counts.masked_images - counts.weak_images
    if unlabelled > counts.masked_images > counts.weak_images:
        text = "Sweep more images with one box or one click an object (the quick pass)."
        yield Advice(code="weak-labels", text=text)
    if without_suggestions:
        text = f"Pre-label, to get suggested masks for up to {_images(without_suggestions)}."
        yield Advice(code="prelabel", text=text)


def _on_curve(curve: Sequence[LearningPoint]) -> Iterator[Advice]:
    """Compares like with like: one slot and one method, at clearly different numbers of masks."""
    if not curve:
        return
    last = max(curve, key=lambda point: (point.masks, point.slot == "automatic", point.slot == "box"))
    method = last.version.rpartition("-")[0]
    alike = [point for point in curve if point.slot == last.slot and point.version.startswith(method)]
    earlier = [point for point in alike if point.masks * _MORE_MASKS <= last.masks]
    if not earlier:
        return
    before = earlier[-1]
    change = (
        f"From {before.masks} to {last.masks} masks, the {last.slot} score went from "
        f"{before.iou * 100:.1f} to {last.iou * 100:.1f}."
    )
    if last.iou - before.iou > _PLATEAU:
        yield Advice(code="more-masks", text=f"{change} More masks are still paying off.")
    else:
        cure = "More of the same will help little: train for longer, or label images like the worst ones."
        yield Advice(code="plateau", text=f"{change} {cure}")


def _images(count: int, kind: str = "") -> str:
    return f"{count:,} {kind}image{'' if count == 1 else 's'}"


def worst_images(session: Session, version: VersionRow, slot: Slot | None, limit: int) -> list[ScoredImage]:
    """With the masks as they were when it was scored."""
    query = (
        select(ImageScoreRow, Image.name, Image.width, Image.height)
        .join(Image, Image.id == ImageScoreRow.image_id)
        .where(
            ImageScoreRow.project_id == version.project_id, ImageScoreRow.model == version.name, text(LIVE)
        )
        .where(ImageScoreRow.slot == (slot or SLOTS[version.method][0]))
        .order_by(ImageScoreRow.iou, Image.id)
        .limit(limit)
    )
    return [
        ScoredImage(
            image_id=score.image_id,
            name=name,
            width=width,
            height=height,
            iou=score.iou,
            predicted=score.predicted,
            truth=score.truth,
        )
        for score, name, width, height in session.execute(
            query if version.unchecked else query.where(Image.held_out)
        )
    ]
