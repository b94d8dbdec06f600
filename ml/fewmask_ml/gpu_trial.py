"""Run as a program: tries each NVIDIA GPU that is visible, and prints a line of JSON for it."""

import json

import torch

from fewmask_ml.device import fault_of


def main() -> None:
    # With a driver that is too old PyTorch may count no GPU, and trying one gives the reason.
    for index in range(max(torch.cuda.device_count(), 1)):
        gpu = {"name": f"GPU {index}", "uuid": None, "fault": fault_of(torch.device("cuda", index))}
        if not gpu["fault"]:
            facts = torch.cuda.get_device_properties(index)
            gpu |= {"name": f"{facts.name}, {facts.total_memory >> 20} MiB", "uuid": f"GPU-{facts.uuid}"}
        print(json.dumps(gpu), flush=True)


if __name__ == "__main__":
    main()
