from gaai import picture, pinned, step, table


@step
def words():
    found = pinned.read("words.txt").split()
    table(["word"], [[word] for word in found])
    picture('<svg viewBox="0 0 1 1"/>', alt="Nothing")
    return {"count": len(found), "more": pinned.exists("more.txt")}


@step
def awkward():
    print("== words", end="")
