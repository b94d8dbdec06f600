"""The import and export jobs."""

from typing import Any

from fewmask_server.errors import BadInput
from fewmask_server.exchange.schemas import ExportOptions, ImportOptions
from fewmask_server.exchange.staging import StagedImport
from fewmask_server.jobs.running import RunningJob

REMARKS_IN_RESULT = 100


def run_import(job: RunningJob) -> dict[str, Any]:
    from fewmask_server.exchange.importing.run import import_files

    params = dict(job.params)
    staged = StagedImport(job.context.storage, job.project_id, params.pop("id"))
    # An earlier attempt may have done everything but say so, and its files are gone.
    report = staged.report() or import_files(job, staged, ImportOptions.model_validate(params))
    staged.finish(report)
    if not (report.images_added or report.images_present or report.images_labelled or report.labels_present):
        first = next((f"{remark.file}: {remark.reason}" for remark in report.left_out), None)
        others = f" ({report.left_out_count - 1:,} more in the report)" if report.left_out_count > 1 else ""
        raise BadInput(f"Nothing was imported. {first or 'No file is an image or has labels.'}{others}")
    return report.model_copy(update={"left_out": report.left_out[:REMARKS_IN_RESULT]}).model_dump()


def run_export(job: RunningJob) -> dict[str, Any]:
    from fewmask_server.exchange.exporting.run import store_export

    return store_export(job, ExportOptions.model_validate(job.params)).model_dump()
