"""The kernels' entry in the table of languages, and what gaai knows of some of their languages."""

import re
from dataclasses import dataclass, replace
from types import ModuleType

from gaai.errors import Unavailable
from gaai.runtime.job import Job
from gaai.runtime.languages.language import Interpreter, Language


@dataclass(frozen=True)
class Dialect:
    """`json` prints the variable `{name}` as JSON, and `seed` seeds the generator with `{seed}`."""

    install: str = "install one, so that `jupyter kernelspec list` shows it"
    aliases: tuple[str, ...] = ()
    kernelspec: str = ""  # the usual name of its kernel
    also_run_by: str = ""  # the kernels of this language run it too
    setup: str = ""  # a file beside this one, which the kernel runs first
    json: str = ""
    seed: str = ""
    go_on: str = ""  # makes the next cell show each error and go on, as knitr does

    def seeding(self, job: Job) -> str:
        """The code that applies the job's seed, if any."""
        return "" if job.seed is None else self.seed.replace("{seed}", str(job.seed))


_DENO = Dialect(
    kernelspec="deno",
    install="install Deno, then run `deno jupyter --install`",
    json="""console.log(JSON.stringify({name}, (key, value) => {
        if (typeof value == "number" && !Number.isFinite(value)) throw new RangeError(`it holds ${value}`);
        return value instanceof Map ? Object.fromEntries(value) : value instanceof Set ? [...value] : value;
    }))""",
    # A linear congruential generator, with Knuth's constants for 64 bits.
    seed="""Math.random = ((state) => () => {
        state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
        return Number(state >> 11n) / 2 ** 53;
    })({seed}n)""",
)
_DOTNET = Dialect("install .NET Interactive, then run `dotnet interactive jupyter install`")
DIALECTS = {
    "r": Dialect(
        install='in R, run `install.packages("IRkernel"); IRkernel::installspec()`',
        aliases=("ir",),
        kernelspec="ir",
        setup="setup.R",
        go_on="options(gaai.go_on = TRUE)",
        json="cat(jsonlite::toJSON(if (is.atomic({name}) && !is.null(names({name}))) as.list({name}) "
        'else {name}, auto_unbox = TRUE, digits = NA, null = "null", na = "string"))',
        seed="set.seed({seed} %% .Machine$integer.max)",
    ),
    "javascript": replace(_DENO, aliases=("js",), also_run_by="typescript"),
    "typescript": replace(_DENO, aliases=("ts", "deno")),
    "julia": Dialect('in Julia, run `using Pkg; Pkg.add("IJulia")`', ("jl",)),
    "csharp": replace(_DOTNET, aliases=("c#", "cs"), kernelspec=".net-csharp"),
    "fsharp": replace(_DOTNET, aliases=("f#",), kernelspec=".net-fsharp"),
    "bash": Dialect(
        "write `console run`, with a $ before each command; or install bash_kernel", ("sh", "shell")
    ),
}


def usual_name(language: str) -> str:
    """One name for all the ways in which fences and kernels spell a language."""
    name = re.sub(r"^c\+\+\d*$", "cpp", language.lower())
    return next((usual for usual, dialect in DIALECTS.items() if name in dialect.aliases), name)


def kernel_entry(language: str) -> Language:
    """The entry for any language that gaai doesn't run by itself."""
    dialect = DIALECTS.get(name := usual_name(language), Dialect())

    def start(job: Job, main: ModuleType) -> Interpreter:
        try:
            from gaai.runtime.languages.kernels.interpreter import KernelCells  # an extra, and slow to load
        except ModuleNotFoundError as error:
            mend = 'install gaai with its extra: `pip install ".[notebooks]"` in its folder'
            raise Unavailable(f"{name} cells need {error.name}, which is not installed", mend=mend) from None
        return KernelCells(job, name)

    return Language(
        name=name,
        program=f"kernel for {name}",
        start=start,
        lexer=lambda code: name,
        options=("figures", "raises"),
        in_notebook=lambda cell: [cell.code],
        notebook_setup=dialect.seeding,
        kernelspec=dialect.kernelspec or name,
    )
