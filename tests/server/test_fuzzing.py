"""schemathesis sends valid and invalid requests to a real server. FUZZ_EXAMPLES=200 makes a long run."""

import os
import re

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from benchmarks.harness import Server
from tests.server.route_rules import USUAL_PATH_VALUES
from tests.support.api import ok, running_api
from tests.support.furnished import FurnishedProject

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 6))


@pytest.fixture(scope="module")
def installation(new_settings, database_kind, tmp_path_factory):
    """The application in this process furnishes projects; the requests go to a server on the same data."""
    chosen = new_settings(database_kind)
    variables = {
        "FEWMASK_DATABASE_URL": chosen.database_url or "",
        "FEWMASK_WEIGHTS_DIR": str(tmp_path_factory.mktemp("weights")),
        "FEWMASK_WARM_UP": "0",
    }
    folder = tmp_path_factory.mktemp("fuzzed")
    with running_api(chosen) as api, Server(folder, variables, "--no-worker", data=chosen.data) as server:
        yield api, server


def test_no_request_causes_a_server_error(installation):
    api, server = installation
    document = ok(api.http.get("/openapi.json"))
    schema = schemathesis.openapi.from_dict(document)
    faults, statuses = {}, []
    with requests.Session() as session:
        session.trust_env = False

        def send(case):
            headers = {"Authorization": f"Bearer {api.admin.token}"}
            reply = case.call(base_url=server.url, session=session, headers=headers, timeout=120)
            statuses.append(reply.status_code)
            if reply.status_code >= 500:
                faults[case.operation.label] = case.as_curl_command()[:1000]

        for path, methods in document["paths"].items():
            for method in methods:
                api.admin = api.person(is_admin=True)  # The last one may have revoked its own token.
                fuzz(schema[path][method], FurnishedProject(api), send)
    assert not faults, f"{faults}\n{server.log.read_text()[-6000:]}"
    assert sum(status < 300 for status in statuses) > len(statuses) / 5, "too few got past the checks"


def fuzz(operation, project, send):
    # A made-up id would only ever reach the 404.
    names = [name for name in re.findall(r"{(\w+)}", operation.path) if name in USUAL_PATH_VALUES]
    real = {name: USUAL_PATH_VALUES[name](project) for name in names}
    cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

    @seed(7)
    @settings(
        max_examples=EXAMPLES,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(cases, st.sampled_from([real, real, real, {}]))
    def run(case, path_values):
        case.path_parameters = {**case.path_parameters, **path_values}
        send(case)

    run()
