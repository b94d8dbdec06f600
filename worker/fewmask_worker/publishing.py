"""Turns a trained model into a version: scored, judged by the gate, stored, and perhaps live."""

import secrets
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from fewmask_ml.catalogue import SLOTS, Slot
from fewmask_ml.errors import WeightsMissing
from fewmask_ml.inference import Predictor, load_predictor, load_stock_sam
from fewmask_ml.pool import Pool
from fewmask_ml.saved import WEIGHTS_FILE, ModelInfo, read_info
from fewmask_server.jobs.running import JobStopped, RunningJob
from fewmask_server.models import service
from fewmask_server.models.files import Record, VersionFiles, load_for_project
from fewmask_server.models.gate import Gate, Holder
from fewmask_server.models.pool import labels_learnt, without_inverted
from fewmask_server.models.schemas import SlotScore
from fewmask_server.models.tables import SlotHolder, VersionRow
from fewmask_server.projects.classes import ClassMap, class_map
from fewmask_worker.scoring import MOST_IMAGES, NEW, Scorer

# An image costs about as much as one of its objects, and only a few of those are tried.
_SECONDS_AN_OBJECT = 0.15
_MOST_OBJECTS_TIMED = 6


class Publisher:
    def __init__(
        self, job: RunningJob, pool: Pool, image_ids: Mapping[str, int], seen: Collection[str]
    ) -> None:
        """`seen` includes what earlier attempts of this job trained on."""
        self._job, self._pool, self._seen = job, pool, seen
        self._held_out = [sample for sample in pool.held_out if sample.key not in seen]
        self._masked = without_inverted([sample for sample in pool.samples if sample.has_masks])
        objects = [labelled for sample in pool.samples for labelled in sample.objects]
        self._masks = sum(labelled.mask is not None for labelled in objects)
        self._weak_labels = len(objects) - self._masks
        self._stock_images = 0
        with job.context.database.read() as session:
            self._scorer = Scorer(session, job.project_id, image_ids)
            self._holders = service.holders(session, job.project_id)

    def stock_is_rival(self, slots: Collection[Slot]) -> bool:
        """On held-out images. Beside a checked holder, its score is only shown."""
        holders = [self._holders.get(slot) for slot in service.STOCK_SLOTS if slot in slots]
        return bool(self._held_out) and any(holder is None or holder.unchecked for holder in holders)

    def seconds_to_judge(self, slots: Collection[Slot]) -> float:
        """About how long the gate would take on a small CPU, with no limit. Ask after `score_stock`."""
        has_holder = any(slot in self._holders for slot in slots)
        only_stock = self._stock_images and not has_holder and "automatic" not in slots
        samples = (self._held_out or self._masked)[: self._stock_images if only_stock else MOST_IMAGES]
        objects = sum(1 + min(len(sample.objects), _MOST_OBJECTS_TIMED) for sample in samples)
        return objects * _SECONDS_AN_OBJECT * (1 + has_holder)

    def score_stock(self, slots: Collection[Slot], seconds: float) -> None:
        """Done before training, which can then be given exactly the time that is left."""
        scorer, stock = self._scorer, service.STOCK
        wanted = [slot for slot in service.STOCK_SLOTS if slot in slots]
        if not wanted:
            return

        def downloading(done: int, total: int) -> None:
            self._job.report(0, f"Downloading stock SAM: {done >> 20} of {total >> 20} MB")

        @cache
        def load() -> Predictor:
            predictor = load_stock_sam(self._job.context.settings.weights_dir, downloading)
            scorer.deadline = time.monotonic() + seconds
            return predictor

        scorer.predictors = {stock: load}
        # The first set that has anything to score is the one that the gate will use.
        choices = [(self._held_out, [stock]), (self._masked, [stock]), (self._masked, [])]
        scorer.deadline = time.monotonic() + seconds
        with suppress(WeightsMissing):
            counts = (scorer.score_ahead(stock, wanted, *choice) for choice in choices)
            self._stock_images = next(filter(None, counts), 0)
        scorer.predictors = {}
        with self._job.write() as session:
            scorer.save(session)

    def publish(self, folder: Path, seconds: float) -> None:
        context, info = self._job.context, read_info(folder)
        with context.database.read() as session:
            rivals = service.holders(session, self._job.project_id)
        verdicts, record = self._judge(folder, info, rivals, seconds)
        files = VersionFiles(self._job.project_id, secrets.token_hex(16))
        files.store(context.storage, folder, record)
        try:
            self._add(self._row(files, folder, info), verdicts, rivals)
        except JobStopped:
            context.storage.delete_folder(files.folder)
            raise

    def _judge(
        self, folder: Path, info: ModelInfo, rivals: Mapping[Slot, VersionRow], seconds: float
    ) -> tuple[list[SlotScore], Record]:
        context, scorer, slots = self._job.context, self._scorer, SLOTS[info.method]
        with context.database.read() as session:
            classes = class_map(session, self._job.project_id)
        scorer.predictors = {
            rival.name: cache(partial(load_for_project, context, rival, classes, compiled=False))
            for rival in rivals.values()
        }
        scorer.predictors[NEW] = cache(partial(load_predictor, folder, compiled=False))
        scorer.predictors[NEW]()
        deadline = time.monotonic() + seconds
        labels = labels_learnt(info.method, self._masks, self._weak_labels)
        gate = Gate(self._held_out, self._masked, scorer.compare, self._stock_images > 0, labels)
        verdicts, record = [], Record(seen=sorted(self._seen))
        for done, slot in enumerate(slots):
            scorer.deadline = time.monotonic() + (deadline - time.monotonic()) / (len(slots) - done)
            holder = self._holder(rivals[slot], classes) if slot in rivals else None
            verdict, scores = gate.judge(slot, holder)
            verdicts.append(verdict)
            record.scores[slot] = dict(scores)
        scorer.predictors = {}
        return verdicts, record

    def _holder(self, version: VersionRow, classes: ClassMap) -> Holder:
        record = VersionFiles.of(version).record(self._job.context.storage)
        return Holder(
            version.name,
            version.unchecked,
            set(record.seen),
            record.scores,
            labels=labels_learnt(version.method, version.masks, version.weak_labels),
            class_ids=version.present_classes(classes),
            stock_iou=next((each["stock_iou"] for each in version.scores if each["slot"] == "box"), None),
        )

    def _row(self, files: VersionFiles, folder: Path, info: ModelInfo) -> VersionRow:
        return VersionRow(
            project_id=files.project_id,
            method=info.method,
            job_id=self._job.id,
            token=files.token,
            info=info.model_dump(mode="json"),
            class_ids=info.class_ids,
            masks=self._masks,
            masked_images=sum(sample.has_masks for sample in self._pool.samples),
            weak_labels=self._weak_labels,
            size_bytes=(folder / WEIGHTS_FILE).stat().st_size,
        )

    def _add(self, row: VersionRow, verdicts: list[SlotScore], rivals: Mapping[Slot, VersionRow]) -> None:
        """The version, its scores and its slots appear together or not at all."""
        with self._job.write() as session:
            service.lock_models(session, row.project_id)
            live = {slot: version.id for slot, version in service.holders(session, row.project_id).items()}
            for verdict in verdicts:
                judged = rivals[verdict.slot].id if verdict.slot in rivals else None
                if verdict.passed and live.get(verdict.slot) != judged:
                    verdict.passed = False
                    verdict.reason = "Held back: another version went live while this one was being scored."
            row.scores = [verdict.model_dump() for verdict in verdicts]
            row.unchecked = all(verdict.basis != "held-out" for verdict in verdicts)
            service.add_version(session, row)
            for verdict in verdicts:
                if verdict.passed:
                    session.add(SlotHolder(project_id=row.project_id, slot=verdict.slot, version_id=row.id))
            self._scorer.save(session, row.name)
