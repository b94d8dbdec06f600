"""Upgrades, on databases that hold work."""

import shutil
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import insert, inspect, select, text

from fewmask_server.annotations import history
from fewmask_server.annotations.document import Document
from fewmask_server.annotations.schemas import AnnotatedObject
from fewmask_server.annotations.tables import HistoryEntry, Labels
from fewmask_server.context import Context
from fewmask_server.database import Database
from fewmask_server.database.migrate import (
    MigrationError,
    alembic_config,
    all_tables,
    current_revision,
    migrate,
    migrations_folder,
)
from fewmask_server.projects.tables import LabelClass
from fewmask_server.trash.purge import purge
from fewmask_server.trash.service import CONDEMNED
from tests.support.first_revision import FIRST_PROJECT, add_first_image

HEAD = ScriptDirectory.from_config(alembic_config()).get_current_head()
# As the first release stored it. Every later release must read it.
FIRST_FORMAT = b'{"format":1,"objects":[{"id":"a","class_id":1,"box":[1.0,2.0,3.0,4.0]}]}'


@pytest.fixture
def database(settings):
    """At the first revision, with a labelled image."""
    with closing(Context.open(settings)) as context:
        migrate(context.database, "0001")
        with context.database.write() as session:
            session.execute(FIRST_PROJECT)
            add_first_image(session, id=1)
            session.add(Labels(image_id=1, document=zlib.compress(FIRST_FORMAT)))
        yield context.database


def with_next_release(folder, *lines):
    shutil.copytree(migrations_folder(), folder / "migrations")
    script = [
        "import sqlalchemy as sa",
        "from alembic import op",
        f"revision, down_revision = 'next', {HEAD!r}",
    ]
    script += ["def upgrade():", *(f"    {line}" for line in lines)]
    (folder / "migrations" / "versions" / "next.py").write_text("\n".join(script))
    return folder / "migrations"


def revision_and_box(database):
    with database.read() as session:
        (item,) = Document.unpack(session.scalars(select(Labels.document)).one()).objects
        return current_revision(session.connection()), item.box


def test_processes_starting_together_upgrade_once_to_exactly_the_tables(database):
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda _: migrate(database), range(3)))

    assert revision_and_box(database) == (HEAD, (1, 2, 3, 4))
    with database.read() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), all_tables()) == []
    if database.file:
        (copy,) = (database.file.parent / "backups").iterdir()
        with closing(Database(f"sqlite:///{copy}")) as backup:
            assert revision_and_box(backup) == ("0001", (1, 2, 3, 4))


def test_a_class_that_was_erased_before_the_upgrade_leaves_old_revisions(database, settings):
    migrate(database, "0003")
    # Erased, with the class that it had joined, or with that class still in use.
    fates = {1: None, 2: None, 3: 2, 4: 1}
    objects = [AnnotatedObject(id=str(each), class_id=each, box=(1, 2, 3, 4)) for each in fates]
    with database.write() as session:
        named = {"project_id": 1, "color": "#000000"}
        session.connection().execute(
            insert(LabelClass),
            [
                {"id": each, "name": str(each), "merged_into": joined, "erased": each > 1, **named}
                | {"deleted_at": CONDEMNED if each > 1 else None}
                for each, joined in fates.items()
            ],
        )
        revision = {"image_id": 1, "revision": 1, "action": "saved", "complete": False, "object_count": 4}
        session.add(HistoryEntry(**revision, document=Document.of(objects, None).pack()))

    migrate(database)
    with closing(Context.open(settings)) as context:
        purge(context)

    with database.read() as session:
        assert [item.class_id for item in history.revision_of(session, 1, 1)[0].objects] == [1, 4]
        classes = session.scalars(select(LabelClass).order_by(LabelClass.id))
        assert [row.erased for row in classes] == [False, True, True, True]
    assert revision_and_box(database) == (HEAD, (1, 2, 3, 4))


def test_remaking_a_table_keeps_its_children(database, tmp_path):
    alter = "with op.batch_alter_table('images') as images: images.alter_column('width', nullable=True)"
    migrate(database, folder=with_next_release(tmp_path, alter))
    assert revision_and_box(database) == ("next", (1, 2, 3, 4))


def test_a_failed_upgrade_changes_nothing(database, tmp_path):
    folder = with_next_release(tmp_path, "op.execute('DELETE FROM labels')", "raise ZeroDivisionError")
    with pytest.raises(ZeroDivisionError):
        migrate(database, folder=folder)
    assert revision_and_box(database) == ("0001", (1, 2, 3, 4))
    assert not inspect(database.engine).has_table("jobs")


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_an_upgrade_that_would_orphan_rows_is_undone(database, tmp_path):
    with pytest.raises(MigrationError, match="undone"):
        migrate(database, folder=with_next_release(tmp_path, "op.execute('DELETE FROM images')"))
    assert revision_and_box(database) == ("0001", (1, 2, 3, 4))


def test_data_from_a_newer_release_is_refused_untouched(database):
    with database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    database.close()
    before = database.file and database.file.read_bytes()

    with pytest.raises(MigrationError, match="newer release"):
        migrate(database)

    assert revision_and_box(database) == ("9999", (1, 2, 3, 4))
    database.close()
    assert before == (database.file and database.file.read_bytes())
