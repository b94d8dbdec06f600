"""docker-compose.yml: what it promises, and its commands run as plain processes, with no Docker engine."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from benchmarks.processes import Program, free_port, wait_until
from benchmarks.services import find_program
from fewmask_server.settings import Settings
from tests.support.api import ok
from tests.support.browsers import PASSWORD, secret_of
from tests.support.pictures import write_data_set

ROOT = Path(__file__).parents[2]
PASSWORDS = {"POSTGRES_PASSWORD": "first0secret", "REDIS_PASSWORD": "second0secret"}
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


@pytest.fixture(scope="module")
def read_config(tmp_path_factory):
    for command in (["docker-compose"], ["docker", "compose"]):
        if (
            shutil.which(command[0])
            and not subprocess.run([*command, "version"], capture_output=True).returncode
        ):
            break
    else:
        pytest.skip("Docker Compose is not installed.")

    def read(variables):
        # In a copy, away from the developer's own .env.
        folder = tmp_path_factory.mktemp("compose")
        for file in ROOT.glob("docker-compose*.yml"):
            shutil.copy(file, folder)
        (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
        environment = {"PATH": PATH, "HOME": str(Path.home())}
        config = [*command, "config", "--format", "json"]
        return subprocess.run(config, cwd=folder, env=environment, capture_output=True, text=True)

    return read


def services_of(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["services"]


@pytest.mark.parametrize("left_out", PASSWORDS)
def test_there_is_no_default_password(read_config, left_out):
    result = read_config({name: value for name, value in PASSWORDS.items() if name != left_out})
    assert result.returncode and left_out in result.stderr


def test_nothing_runs_as_root_and_only_the_api_is_published(read_config):
    services = services_of(read_config(PASSWORDS))
    assert {
        name: [port["host_ip"] for port in each["ports"]]
        for name, each in services.items()
        if "ports" in each
    } == {"api": ["127.0.0.1"]}
    assert "\nUSER 10001\n" in (ROOT / "Dockerfile").read_text()
    for name, service in services.items():
        assert service.get("user") == (None if "build" in service else name)
        assert ("healthcheck" in service) == (name != "migrate")


def test_the_gpu_file_gives_gpus_to_those_that_run_models(read_config):
    both = {**PASSWORDS, "COMPOSE_FILE": "docker-compose.yml:docker-compose.gpu.yml"}
    assert not any("deploy" in each for each in services_of(read_config(PASSWORDS)).values())
    assert {
        name: each["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"]
        for name, each in services_of(read_config(both)).items()
        if "deploy" in each
    } == {"api": ["gpu"], "trainer": ["gpu"]}


def test_every_setting_and_the_weights_folder_reach_every_process(read_config, tmp_path):
    places = {"data", "database_url", "redis_url", "weights_dir"}
    settings = {f"FEWMASK_{name.upper()}": "given" for name in Settings.model_fields.keys() - places}
    given = {**PASSWORDS, **settings, "FEWMASK_WEIGHTS_DIR": tmp_path, "FEWMASK_DATA": "/on/the/host"}
    usual, changed = services_of(read_config(PASSWORDS)), services_of(read_config(given))
    for name in ("api", "files", "trainer"):
        environment = changed[name]["environment"]
        assert settings.items() <= environment.items() and environment["FEWMASK_DATA"] == "/data"
        mounts = {volume["target"]: volume["source"] for volume in changed[name]["volumes"]}
        assert mounts[environment["FEWMASK_WEIGHTS_DIR"]] == str(tmp_path)
        assert not usual[name]["environment"]["FEWMASK_WEIGHTS_DIR"]


class Deployment:
    """Runs the file's services on loopback. Only addresses are changed, and each has a folder of its own."""

    def __init__(self, services, folder, addresses):
        self.services, self.folder, self.addresses = services, folder, addresses

    def _variables(self, name, port):
        given = {key: value for key, value in self.services[name]["environment"].items() if value}
        own = {"FEWMASK_DATA": str(self.folder / f"{name}-{port}"), "XDG_STATE_HOME": str(self.folder)}
        return {**given, **self.addresses, **own, "PATH": PATH, "FEWMASK_TRAINING_YIELDS": "0"}

    @staticmethod
    def _on_loopback(command, port):
        return [part.replace("0.0.0.0", "127.0.0.1").replace("8000", str(port)) for part in command]

    def program(self, name, port=0):
        command = self._on_loopback(self.services[name]["command"], port)
        return Program(command, self.folder / f"{name}-{port}.log", self._variables(name, port))

    def run(self, name, *command, **variables):
        environment = {**os.environ, **self._variables(name, 0), **variables}
        result = subprocess.run([*map(str, command)], env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def is_healthy(self, name, port=0):
        _, *command = self._on_loopback(self.services[name]["healthcheck"]["test"], port)
        environment = {**os.environ, **self._variables(name, port)}
        return not subprocess.run(command, env=environment, capture_output=True).returncode


@pytest.mark.usefixtures("redis_server")
def test_two_apis_and_both_workers_share_only_postgres_redis_and_s3(
    read_config, new_settings, s3, s3_url, tiny_training, tmp_path
):
    services = services_of(read_config({**PASSWORDS, **s3.environment, "FEWMASK_STORAGE_URL": s3_url}))
    # Without keys, the S3 library would look for some outside this test.
    assert services["api"]["environment"]["AWS_SECRET_ACCESS_KEY"]
    redis_port, *ports = free_port(), free_port(), free_port()
    _, *redis_options = services["redis"]["command"]
    redis_command = [
        find_program("redis-server"),
        *redis_options,
        "--bind",
        "127.0.0.1",
        "--port",
        redis_port,
    ]
    redis_url = services["api"]["environment"]["FEWMASK_REDIS_URL"].replace(
        "@redis", f"@127.0.0.1:{redis_port}"
    )
    addresses = {
        "FEWMASK_DATABASE_URL": new_settings("postgres").database_url,
        "FEWMASK_REDIS_URL": redis_url,
        "FEWMASK_WARM_UP": "0",
    }
    deployment = Deployment(services, tmp_path, addresses)

    with ExitStack() as stack:
        stack.enter_context(Program(redis_command, tmp_path / "redis.log"))
        deployment.run("migrate", *services["migrate"]["command"])
        assert not deployment.is_healthy("files")
        running = [("api", ports[0]), ("api", ports[1]), ("files", 0), ("trainer", 0)]
        programs = [stack.enter_context(deployment.program(*each)) for each in running]
        for each in running:
            wait_until(lambda each=each: deployment.is_healthy(*each), 240, f"{each} to be healthy", pause=1)
        first, second = (
            stack.enter_context(
                httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=240)
            )
            for port in ports
        )
        assert len(list(tmp_path.glob("api-*/admin-token"))) == 1

        link = deployment.run("api", "fewmask", "account", "link")
        ok(
            first.post(
                "/api/auth/setup", json={"token": secret_of(link), "username": "a", "password": PASSWORD}
            )
        )
        second.cookies = first.cookies
        first.headers["X-Fewmask"] = second.headers["X-Fewmask"] = "1"
        token = deployment.run("api", "fewmask", "account", "token")

        def fewmask(server, *arguments):
            client = {"FEWMASK_URL": str(server.base_url), "FEWMASK_TOKEN": token}
            return deployment.run("api", "fewmask", *arguments, **client)

        images, masks = write_data_set(tmp_path / "in", 4)
        fewmask(first, "import", "shared", images, "--labels", masks)
        (project,) = ok(second.get("/api/projects"))
        path = f"/api/projects/{project['id']}"
        job = ok(second.post(f"{path}/train", json=tiny_training))
        fewmask(second, "export", "shared", tmp_path / "out", "--format", "masks")
        assert len(list((tmp_path / "out").rglob("*.png"))) == 4
        wait_until(lambda: ok(first.get(f"/api/jobs/{job['id']}"))["finished_at"], 600, "training", pause=0.5)
        finished = ok(first.get(f"/api/jobs/{job['id']}"))
        assert finished["state"] == "succeeded", finished
        (version,) = finished["result"]["versions"]
        image = ok(first.get(f"{path}/images"))["items"][0]
        assert first.get(image["view_url"]).content == (images / image["name"]).read_bytes()
        answer = ok(first.post("/predict", data={"image_id": image["id"], "model": version["name"]}))
        assert answer["model"] == version["name"]

        ok(second.post("/api/auth/sign-out"))
        assert first.get("/api/auth/me").status_code == 401

    logs = "".join(program.log.read_text() for program in programs)
    assert '"route": "start_training"' in logs
    assert not any(secret in logs for secret in (token, PASSWORD, *PASSWORDS.values()))
    assert not list(tmp_path.glob("*/fewmask.db")) and not list(tmp_path.glob("*/files"))
