"""The import and export jobs."""

from typing import Any

from fewmask_server.errors import BadInput
from fewmask_server.exchange.schemas import ExportOptions, ImportOptions, ImportReport
from fewmask_server.exchange.staging import StagedImport
from fewmask_server.jobs.running import JobStopped, RunningJob
from fewmask_server.jobs.tables import JobRow

REMARKS_IN_RESULT = 100


def run_plan(job: RunningJob) -> dict[str, Any]:
    from fewmask_server.exchange.importing.planning import plan_import

    staged, options = _request(job)
    staged.put_plan(job.id, plan_import(job, staged, options))
    return {}


def run_import(job: RunningJob) -> dict[str, Any]:
    from fewmask_server.exchange.importing.run import import_files

    staged, options = _request(job)
    try:
        # An earlier attempt may have done everything but say so, and its files are gone.
        report = staged.report() or import_files(job, staged, options)
    except (JobStopped, BadInput) as error:
        with job.context.database.read() as session:
            row = session.get(JobRow, job.id)
            if row and (row.cancel_requested or isinstance(error, BadInput)):  # Else another worker goes on.
                staged.finish(ImportReport.model_validate(row.result or {}))
        raise
    staged.finish(report)
    result = report.model_copy(update={"left_out": report.left_out[:REMARKS_IN_RESULT]}).model_dump()
    if not (report.images_added or report.images_present or report.images_labelled or report.labels_present):
        with job.write() as session:
            job.keep(session, result)
        first = next((f"{remark.file}: {remark.reason}" for remark in report.left_out), None)
        others = f" ({report.left_out_count - 1:,} more in the report)" if report.left_out_count > 1 else ""
        raise BadInput(f"Nothing was imported. {first or 'No file is an image or has labels.'}{others}")
    return result


def _request(job: RunningJob) -> tuple[StagedImport, ImportOptions]:
    params = dict(job.params)
    return StagedImport(job.context.storage, job.project_id, params.pop("id")), ImportOptions(**params)


def run_export(job: RunningJob) -> dict[str, Any]:
    from fewmask_server.exchange.exporting.run import store_export

    return store_export(job, ExportOptions.model_validate(job.params)).model_dump()
