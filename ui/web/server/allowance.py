"""How much one link may send, so that it cannot keep the server from everyone else."""

import time
from collections.abc import Callable

ACTIONS_A_SECOND = 20
ACTIONS_AT_ONCE = 200


class Allowance:
    """A token bucket. A message is taken whole or not at all, so its sender can run into debt."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.left, self.counted_at = float(ACTIONS_AT_ONCE), clock()

    def has_room(self) -> bool:
        now = self.clock()
        self.left = min(self.left + (now - self.counted_at) * ACTIONS_A_SECOND, ACTIONS_AT_ONCE)
        self.counted_at = now
        return self.left >= 1

    def spend(self, actions: int) -> None:
        self.left -= actions
