"""The gallery's cards: one for each loose image, and one for each sequence.

The two kinds are found apart, each by its own index, so that a page never walks through a sequence's frames.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence as Rows
from typing import Any

from pydantic import FiniteFloat, TypeAdapter
from sqlalchemy import ColumnElement, Row, Select, func, null, select, text, true, tuple_, union_all
from sqlalchemy.orm import Session

from fewmask_server.annotations.schemas import ImageState
from fewmask_server.fields import Id, Text
from fewmask_server.gallery import listing
from fewmask_server.gallery.listing import ORDERS, SUMMARIES, Condition, summaries
from fewmask_server.gallery.schemas import (
    Card,
    CardCount,
    CardPage,
    CardVersions,
    ImageFilter,
    ImageQuery,
    Neighbours,
    OrderedFilter,
    SequenceSummary,
)
from fewmask_server.images.tables import LIVE, Image
from fewmask_server.sequences.progress import COVER, FINISHED, IS_LIVE, OPENS_AT, STATE, VERSION
from fewmask_server.sequences.tables import Sequence

_AnyRow = Row[*tuple[Any, ...]]
_AnySelect = Select[*tuple[Any, ...]]

_PLACE_TYPES: dict[str, TypeAdapter[Any]] = {
    "id": TypeAdapter(tuple[Id]),
    "name": TypeAdapter(tuple[Text, Id]),
    **dict.fromkeys(("doubt", "dispute"), TypeAdapter(tuple[FiniteFloat, Id])),
}
_NEIGHBOURS = 10
_INDEXED_FILTERS = {"state", "has", "labelled_by", "assignee_id", "disputed", "min_doubt"}


class _Matches:
    """A sequence matches `state` by its own state, and the other filters if one of its frames does."""

    def __init__(self, session: Session, project_id: int, wanted: ImageFilter) -> None:
        order = wanted.order if isinstance(wanted, OrderedFilter) else "oldest"
        (self.by, *_), self.descends, has_key = ORDERS[order]
        self.is_scored = has_key != LIVE
        self.of_frames = listing.narrowing(session, project_id, wanted.model_copy(update={"state": None}))
        self.of_frames += [text(has_key)] * self.is_scored
        # Given the bare column, SQLite would walk all loose images, and not the filter's own index.
        has_index = self.is_scored or wanted.model_dump(include=_INDEXED_FILTERS, exclude_defaults=True)
        is_loose = (Image.sequence_id + 0 if has_index else Image.sequence_id).is_(None)
        self.of_loose: list[Condition] = [
            *listing.conditions(session, project_id, wanted),
            text(has_key),
            is_loose,
        ]
        self.of_sequences: list[Condition] = [
            Sequence.project_id == project_id,
            STATE.in_([wanted.state.value]) if wanted.state else true(),
            self.frames(Image.id).exists() if self.of_frames else IS_LIVE,
        ]

    def frames(self, column: Any) -> _AnySelect:
        matching = select(column).where(Image.sequence_id == Sequence.id, text(LIVE), *self.of_frames)
        return matching.correlate(Sequence)

    @property
    def image_key(self) -> list[Any]:
        return [Image.id] if self.by is Image.id else [self.by, Image.id]

    @property
    def sequence_key(self) -> list[Any]:
        if self.is_scored:
            return [self.frames(func.max(self.by)).scalar_subquery(), Sequence.first_image_id]
        return [Sequence.first_image_id] if self.by is Image.id else [Sequence.name, Sequence.first_image_id]

    def shown_and_opened(self) -> tuple[ColumnElement[int], ColumnElement[int]]:
        """With a filter, a sequence shows the frame that made it match."""
        if not self.of_frames:
            return COVER, OPENS_AT
        order = self.by.desc() if self.is_scored else Image.position
        best = self.frames(Image.id).order_by(order).limit(1).scalar_subquery()
        return best, best

    def beyond(self, place: tuple[Any, ...] | None, limit: int, *, backwards: bool = False) -> _AnySelect:
        """Rows of an image's id or a sequence's, and then the card's place in the order."""
        descends = self.descends ^ backwards

        def ordered(statement: _AnySelect, *key: Any) -> _AnySelect:
            return statement.order_by(*(each.desc() if descends else each for each in key)).limit(limit)

        def side(ids: tuple[Any, Any], project: Any, key: list[Any], where: Rows[Condition]) -> _AnySelect:
            labelled = [column.label(f"column_{number}") for number, column in enumerate((*ids, *key))]
            statement = select(*labelled).where(*where)
            if place is not None:
                statement = statement.where(tuple_(*key) < place if descends else tuple_(*key) > place)
            return select(ordered(statement, project, *labelled[2:]).subquery())

        no_id = null().cast(Image.id.type)
        both = union_all(
            side((Image.id, no_id), Image.project_id, self.image_key, self.of_loose),
            side((no_id, Sequence.id), Sequence.project_id, self.sequence_key, self.of_sequences),
        ).subquery()
        return ordered(select(both), *list(both.c)[2:])


def list_cards(session: Session, project_id: int, query: ImageQuery) -> CardPage:
    matches = _Matches(session, project_id, query)
    place_type = _PLACE_TYPES[matches.by.key]
    last = listing.read_cursor(query.cursor, place_type)
    rows = session.connection().execute(matches.beyond(last, query.limit + 1)).all()
    page = rows[: query.limit]
    sequences = _described(session, matches, [row[1] for row in page if row[1]])
    shown = [(row[0], None) if row[0] else sequences.get(row[1], (None, None)) for row in page]
    found = session.connection().execute(SUMMARIES.where(Image.id.in_([id_ for id_, _ in shown]))).all()
    images = {image.id: image for image in summaries(found)}
    return CardPage(
        items=[Card(image=images[id_], sequence=sequence) for id_, sequence in shown if id_ in images],
        next_cursor=listing.write_cursor(tuple(page[-1][2:]), place_type) if len(rows) > len(page) else None,
    )


def _described(
    session: Session, matches: _Matches, sequence_ids: list[int]
) -> dict[int, tuple[int | None, SequenceSummary | None]]:
    """Each with the frame that its card shows. One that was deleted this moment is left out."""
    if not sequence_ids:
        return {}
    frames: dict[int | None, Counter[str]] = defaultdict(Counter)
    versions = Counter[int | None]()
    by_state = select(Image.sequence_id, Image.state, func.count(), func.sum(Image.overlay_version))
    for sequence_id, state, count, version in session.connection().execute(
        by_state.where(
            Image.sequence_id.in_(sequence_ids), Image.sequence_id.is_not(None), text(LIVE)
        ).group_by(Image.sequence_id, Image.state)
    ):
        frames[sequence_id][state] = count
        versions[sequence_id] += count + version
    shown, opened = matches.shown_and_opened()
    columns = select(Sequence.id, Sequence.name, Sequence.kind, Sequence.notice, STATE.label("state"))
    columns = columns.add_columns(shown.label("shown"), opened.label("opens_at"))
    return {
        row.id: (
            row.shown,
            SequenceSummary(
                **row._asdict(),
                frames=frames[row.id].total(),
                finished=sum(frames[row.id][state] for state in FINISHED),
                started=frames[row.id][ImageState.STARTED],
                suggested=frames[row.id][ImageState.SUGGESTED],
                version=versions[row.id],
            ),
        )
        for row in session.connection().execute(columns.where(Sequence.id.in_(sequence_ids)))
        if row.shown
    }


def count_cards(session: Session, project_id: int, wanted: ImageFilter) -> CardCount:
    matches = _Matches(session, project_id, wanted)
    loose = session.scalars(select(func.count()).select_from(Image).where(*matches.of_loose)).one()
    sequences = session.scalars(select(func.count(Sequence.id)).where(*matches.of_sequences)).one()
    return CardCount(total=loose + sequences, sequences=sequences)


def card_versions(session: Session, project_id: int, wanted: ImageFilter) -> CardVersions:
    matches, execute = _Matches(session, project_id, wanted), session.connection().execute
    return CardVersions(
        images=dict(execute(select(Image.id, Image.overlay_version).where(*matches.of_loose)).all()),
        sequences=dict(execute(select(Sequence.id, VERSION).where(*matches.of_sequences)).all()),
    )


def neighbours(session: Session, project_id: int, image_id: int, wanted: OrderedFilter) -> Neighbours:
    """The image's card need not match any more. One that has lost its doubt or dispute comes first."""
    matches, connection = _Matches(session, project_id, wanted), session.connection()
    sequence_id = connection.scalar(select(Image.sequence_id).where(Image.id == image_id))
    if sequence_id is None:
        own = select(*matches.image_key).where(Image.id == image_id, text(ORDERS[wanted.order][2]))
    else:
        own = select(*matches.sequence_key).where(Sequence.id == sequence_id)
    row = connection.execute(own).first()
    place = None if row is None or row[0] is None else tuple(row)

    def side(*, backwards: bool) -> list[int]:
        rows: Rows[_AnyRow] = connection.execute(
            matches.beyond(place, _NEIGHBOURS, backwards=backwards)
        ).all()
        openings = select(Sequence.id, matches.shown_and_opened()[1])
        frames = dict(connection.execute(openings.where(Sequence.id.in_([row[1] for row in rows]))).all())
        return list(filter(None, (row[0] or frames.get(row[1]) for row in rows)))

    return Neighbours(before=side(backwards=True) if place else [], after=side(backwards=False))
