import json

from fewmask_worker.stations import find_stations, usable_gpus


def test_only_a_gpu_whose_trial_passed_gets_a_station(caplog):
    gpus = [
        {"name": "GPU 0", "uuid": None, "fault": "no kernel image is available"},
        {"name": "NVIDIA L4, 23034 MiB", "uuid": "GPU-b222", "fault": None},
    ]
    assert usable_gpus("\n".join(map(json.dumps, gpus))) == [("NVIDIA L4, 23034 MiB", "GPU-b222")]
    assert "GPU 0 is not used: no kernel image" in caplog.text


def test_cards_that_the_driver_lists_but_cannot_run_give_one_cpu_station(tmp_path, monkeypatch, caplog):
    (tmp_path / "nvidia-smi").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    (station,) = find_stations("worker", "training")
    assert (station.device[:3], station.gpu) == ("CPU", None)
    assert "GPU 0 is not used" in caplog.text
