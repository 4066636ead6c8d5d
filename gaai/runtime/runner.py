"""Loading a runner's steps."""

import importlib
import importlib.util
import inspect
import sys
from types import ModuleType

from gaai.errors import Mistake
from gaai.files import shown_path
from gaai.runtime.blame import Blame
from gaai.runtime.executor import Step
from gaai.runtime.job import Job
from gaai.runtime.session import current


def runner_steps(job: Job, blame: Blame) -> list[Step]:
    """The steps that the runner defines or imports by name, and no others of the modules that it uses."""
    module = _import(job, blame)
    named = {id(value) for value in vars(module).values()}
    steps: dict[str, Step] = {}
    for function in current.steps:
        if function.__module__ == module.__name__ or id(function) in named:
            code = inspect.unwrap(function).__code__
            step = Step(
                function.__name__, shown_path(code.co_filename, job.root), code.co_firstlineno, function
            )
            if steps.setdefault(step.name, step) is not step:
                message = f"a second step is named {step.name}"
                raise Mistake(message, file=step.file, line=step.line, mend="rename one of them")
    if not steps:
        raise Mistake("the runner has no steps", mend="put @step above a function")
    return list(steps.values())


def _import(job: Job, blame: Blame) -> ModuleType:
    if file := job.runner_file:
        name, blame.runner_file = file.stem if file.stem not in sys.modules else "__runner__", str(file)
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec and spec.loader
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module
    try:
        module = importlib.import_module(job.runner)
    except ModuleNotFoundError as error:
        if not f"{job.runner}.".startswith(f"{error.name}."):
            raise
        mend = "name a module that Python can import, or a .py file beside the page"
        raise Mistake(f"there is no module {job.runner}", mend=mend) from None
    blame.runner_file = module.__file__
    return module
