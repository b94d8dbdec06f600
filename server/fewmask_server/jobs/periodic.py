"""Background chores that must outlast outages of the database, the broker and the disk."""

import logging
import threading
from collections.abc import Callable

logger = logging.getLogger(__name__)

# Also what lets workers renew their leases after an outage, before anyone finds them expired.
_PAUSE_AFTER_FAILURE = 4.0


def repeat(
    chore: Callable[[], object], seconds: float, stop: threading.Event, first_after: float = 0.0
) -> threading.Thread:
    """Starts a thread that does `chore` every `seconds`, until `stop` is set."""
    name = getattr(chore, "func", chore).__name__

    def loop() -> None:
        pause, failing = first_after, False
        while not stop.wait(pause):
            try:
                chore()
            except Exception as error:
                if not failing:
                    logger.warning("The chore %s failed, and will be tried until it works: %s", name, error)
                pause, failing = max(seconds, _PAUSE_AFTER_FAILURE), True
            else:
                pause, failing = seconds, False

    thread = threading.Thread(target=loop, name=name, daemon=True)
    thread.start()
    return thread
