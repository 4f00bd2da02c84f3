class SumprogError(Exception):
    """A fault that the user can mend. The message names the cause and the fix."""


class ModelError(SumprogError):
    """A model cannot be loaded, so no other document would fare better than this one."""
