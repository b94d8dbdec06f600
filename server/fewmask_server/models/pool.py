"""A project's labels as the ML code takes them, and which of them are kept out of training."""

from dataclasses import replace

from sqlalchemy import ColumnElement, Select, func, select, text
from sqlalchemy.orm import Session

from fewmask_ml import layers
from fewmask_ml.masks import Rle, area
from fewmask_ml.pool import Pool, Sample
from fewmask_server.annotations.reader import HAS_LABELS, ImageLabels, read_labels
from fewmask_server.annotations.schemas import ImageState
from fewmask_server.context import Context
from fewmask_server.images.files import view_version
from fewmask_server.images.sources import picture_of
from fewmask_server.images.tables import LIVE, MASKED, WEAK, Image
from fewmask_server.models.schemas import PoolCounts
from fewmask_server.storage import Storage

FIRST_MASKS = 5
"""Masked images that are worth a first model."""
CHECKED_FROM = 20
"""With fewer masked images than this, none can be spared."""
# One video or one patient can put most of a small project on the held-out side.
_MOST_HELD_OUT = 0.75


def sample_of(storage: Storage, labels: ImageLabels) -> Sample:
    picture = picture_of(storage, labels.image)
    sample = labels.sample(picture.load)
    # A suggestion that was neither confirmed nor deleted may be a real object, so it is not background.
    undecided = [item.mask for item in labels.objects if item.mask and not item.is_label]
    if sample.regions and undecided:
        sample = _ignoring(sample, undecided)
    elif undecided:
        sample = replace(sample, complete=False)
    # The frames of a video share their file's hash, so the view names the content, whatever its window.
    return replace(sample, key=view_version(labels.image.view_key), picture=picture)


def _ignoring(sample: Sample, suggested: list[Rle]) -> Sample:
    """An unfinished image is full of suggestions, so one that reaches into a region must not undo it."""
    beyond = layers.inverted(layers.rectangles(sample.regions, sample.height, sample.width))
    unknown = layers.without(layers.merged(suggested), [beyond, *(o.mask for o in sample.objects if o.mask)])
    if not area(unknown):
        return sample
    return replace(sample, ignore=layers.merged([unknown, sample.ignore]) if sample.ignore else unknown)


def build_pool(context: Context, project_id: int) -> tuple[Pool, dict[str, int]]:
    """The pool in a fixed order that is as good as random, and the image id of each sample's key."""
    samples, image_ids, held_keys = [], {}, set()
    for labels in read_labels(context.database, project_id, HAS_LABELS):
        sample = sample_of(context.storage, labels)
        if sample.objects or sample.complete:
            samples.append(sample)
            image_ids[sample.key] = labels.image.id
        # Of equal pixels under two names, one on each side, neither may be trained on.
        if labels.image.held_out:
            held_keys.add(sample.key)
    samples.sort(key=lambda sample: sample.key)
    masked = [sample for sample in samples if sample.has_masks]
    if not holds_out(len(masked), sum(sample.key in held_keys for sample in masked)):
        held_keys = set()
    training = [sample for sample in samples if sample.key not in held_keys]
    held_out = {sample.key: sample for sample in samples if sample.key in held_keys}
    scorable = [sample for sample in held_out.values() if sample.has_masks or sample.fully_masked]
    class_ids = sorted({labelled.class_id for sample in training for labelled in sample.objects})
    return Pool(training, class_ids, scorable), image_ids


def holds_out(masked_images: int, held_out_masked_images: int) -> bool:
    return masked_images >= CHECKED_FROM and held_out_masked_images <= masked_images * _MOST_HELD_OUT


def count_images(session: Session, project_id: int, where: str, *conditions: ColumnElement[bool]) -> int:
    return session.scalars(_counting(project_id, where).where(*conditions)).one()


def _counting(project_id: int, where: str) -> Select[int]:
    query = select(func.count()).select_from(Image).where(Image.project_id == project_id, text(where))
    return query.where(Image.state != ImageState.REJECTED.value)


def pool_counts(session: Session, project_id: int) -> PoolCounts:
    both = _counting(project_id, MASKED).add_columns(func.count().filter(Image.held_out))
    masked, held_out = session.execute(both).one()
    return PoolCounts(
        images=count_images(session, project_id, LIVE),
        masked_images=masked,
        weak_images=count_images(session, project_id, WEAK, Image.mask_count == 0),
        held_out_masked_images=held_out,
        checked_from=CHECKED_FROM,
    )
