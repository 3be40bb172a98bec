"""Where this installation's commands are."""

import os
import shutil
import sys
import sysconfig

from think_cycle.errors import Refusal


def own_command(name: str = "think-cycle") -> str:
    """The path of one of this installation's console scripts."""
    beside = os.pathsep.join([sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0]))])
    if found := shutil.which(name, path=beside) or shutil.which(name):
        return found
    raise Refusal(f"cannot find the {name} command; install think-cycle with pip, pipx or uv")
