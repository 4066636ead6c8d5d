import os

from gaai import CannotRun, Unavailable, step


@step
def needs_a_tool():
    if os.environ.get("TOOL") == "absent":
        raise Unavailable("the tool is not installed", mend="install it")
    if os.environ.get("TOOL") == "broken":
        raise CannotRun("the tool is broken", mend="repair it")
    print("the tool ran")
    return {"answer": 42}
