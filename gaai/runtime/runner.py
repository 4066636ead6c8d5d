"""Loading a runner's steps."""

import importlib
import importlib.util
import inspect
import sys
from functools import partial
from types import ModuleType

from gaai.errors import Mistake
from gaai.runtime.blame import Blame
from gaai.runtime.executor import Step, raising
from gaai.runtime.job import Job
from gaai.runtime.session import current


def runner_steps(job: Job, blame: Blame) -> list[Step]:
    """The steps that the runner defines or imports by name, and no others of the modules that it uses."""
    module = _import(job, blame)
    named = {id(value) for value in vars(module).values()}
    steps: dict[str, Step] = {}
    for function, raises, rules in current.steps:
        if function.__module__ == module.__name__ or id(function) in named:
            name, code = function.__name__, inspect.unwrap(function).__code__
            file, line = job.shown(code.co_filename), code.co_firstlineno
            if name in steps or any(cell.name == name for cell in job.cells):
                raise Mistake(f"a second step is named {name}", mend="rename one of them").at(file, line)
            steps[name] = Step(name, file, line, partial(raising, function, raises), rules)
    if not steps and not job.cells:
        raise Mistake("the runner has no steps", mend="put @step above a function")
    return list(steps.values())


def _import(job: Job, blame: Blame) -> ModuleType:
    if job.runner_file:
        file = job.private(job.runner_file)
        name, blame.runner_file = file.stem if file.stem not in sys.modules else "__runner__", str(file)
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec and spec.loader
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module
    try:
        module = importlib.import_module(job.runner or "")
    except ModuleNotFoundError as error:
        if not f"{job.runner}.".startswith(f"{error.name}."):
            raise
        mend = "name a module that Python can import, or a .py file beside the page"
        raise Mistake(f"there is no module {job.runner}", mend=mend) from None
    blame.runner_file = module.__file__
    return module
