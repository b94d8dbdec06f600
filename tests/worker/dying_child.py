"""A training process that saves a checkpoint at every step, and is killed after a few."""

import os
import signal

from fewmask_ml.training import loop
from fewmask_ml.training.checkpoints import Checkpoint
from fewmask_worker import child

LAST_SAVED_STEP = 3

if __name__ == "__main__":
    save = Checkpoint.save

    def save_and_die(checkpoint, step, fraction):
        save(checkpoint, step, fraction)
        if step == LAST_SAVED_STEP:
            os.kill(os.getpid(), signal.SIGKILL)

    Checkpoint.save, loop._CHECKPOINT_SECONDS = save_and_die, 0
    child.main()
