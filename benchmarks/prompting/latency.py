"""How long a person waits, with the peer and the server taking turns on the same images."""

import time
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from statistics import median

from benchmarks.harness import Server, duration, percentile, seconds
from benchmarks.prompting.accuracy import prompts_for
from benchmarks.prompting.ours import Served
from benchmarks.prompting.peer import Peer
from benchmarks.protocol import Case
from fewmask_ml import Prompt
from fewmask_ml.evaluation.simulation import correction
from fewmask_ml.masks import decode_patch

# PyTorch's threads spin for a while after their work, and would take the server's cores.
_SETTLE_SECONDS = 0.3
# A person's boxes come with pauses, in which training takes the cores back.
_BETWEEN_BOXES_SECONDS = 0.15


def latency_rows(served: Served, peer: Peer, cases: Sequence[Case]) -> list[list[str]]:
    """The server must not have seen `cases`. The peer's figures leave out reading the file."""
    ours: dict[str, list[float]] = defaultdict(list)
    theirs: dict[str, list[float]] = defaultdict(list)
    for case in cases:
        box, other = prompts_for(case, "box")[0], prompts_for(case, "sloppy")[0]
        data, stored = case.image.read_bytes(), served.store(case)
        time.sleep(_SETTLE_SECONDS)
        ours["First mask on a new image"].append(seconds(partial(served.post, data, box)))
        click = correction(decode_patch(served.post(stored, box)[0]), case.objects[0][1])
        corrected = Prompt(box.box, [click] if click else [])
        ours["A correction"].append(seconds(partial(served.post, stored, corrected)))
        ours["Another box"].append(seconds(partial(served.post, stored, other)))

        encoding = seconds(partial(peer.encode, case.pixels()))
        theirs["First mask on a new image"].append(encoding + seconds(partial(peer.decode, box)))
        theirs["A correction"].append(seconds(partial(peer.decode, corrected)))
        theirs["Another box"].append(seconds(partial(peer.decode, other)))
    pairs = {name: (median(ours[name]), median(theirs[name])) for name in ours}
    return [[name, duration(a), duration(b), f"{b / a:.1f} times faster"] for name, (a, b) in pairs.items()]


def busy_rows(server: Server, served: Served, cases: Sequence[Case]) -> list[list[str]]:
    """The p95 of a box on a new image while `auto` trains, and the memory of both sides."""

    def slowest(part: Sequence[Case]) -> float:
        times = []
        for case in part:
            data, prompt = case.image.read_bytes(), prompts_for(case, "box")[0]
            time.sleep(_BETWEEN_BOXES_SECONDS)
            times.append(seconds(partial(served.post, data, prompt)))
        return percentile(times, 0.95)

    idle = slowest(cases[::2])
    job = served.project.start_training("auto", 10)
    time.sleep(20)
    busy = slowest(cases[1::2])
    serving, training = server.serving_and_working_megabytes()
    served.client.cancel(job.id)
    return [
        [
            "A box while training, p95",
            duration(busy),
            "",
            f"{busy / idle:.1f} times the idle {duration(idle)}",
        ],
        ["Memory, server and training", f"{serving:.0f} and {training:.0f} MB", "", ""],
    ]
