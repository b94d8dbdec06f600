"""Redis over TLS."""

import subprocess

import pytest
from kombu.exceptions import OperationalError

from benchmarks.processes import free_port
from benchmarks.services import Redis
from fewmask_server.jobs.broker import celery_app


@pytest.fixture(scope="module")
def tls_redis(redis_server, tmp_path_factory):
    """A Redis's port, and its self-signed certificate for 127.0.0.1."""
    folder, port = tmp_path_factory.mktemp("tls"), free_port()
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", key, "-out", certificate]
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *names, *files], check=True)
    server = Redis(folder)
    server.command += ["--tls-port", str(port), "--tls-auth-clients", "no"]
    server.command += ["--tls-key-file", str(key), "--tls-cert-file", str(certificate)]
    with server:
        yield port, certificate


def connect(url):
    with celery_app(url).connection_for_write() as connection:
        return connection.ensure_connection(max_retries=0).connected


def test_only_a_trusted_certificate_of_the_right_name_is_accepted(tls_redis):
    port, certificate = tls_redis
    assert connect(f"rediss://127.0.0.1:{port}?ssl_ca_certs={certificate}")
    with pytest.raises(OperationalError, match="certificate verify failed"):
        connect(f"rediss://127.0.0.1:{port}")
    with pytest.raises(OperationalError, match="mismatch"):
        connect(f"rediss://localhost:{port}?ssl_ca_certs={certificate}")
