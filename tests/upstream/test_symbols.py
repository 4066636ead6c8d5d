import pytest

from gaai.errors import Mistake
from gaai.upstream.anchors import find_lines
from gaai.upstream.lock import Anchor

SOURCES = {
    "a.py": '''\
class Context:
    """Use it so:

    def invoke(): ...
    """
    @t.overload
    def invoke(self, a: int) -> int: ...

    @t.overload
    def invoke(
        self, a: str
    ) -> str: ...

    def invoke(self, a):
        def main(): pass
# a comment at the margin
        return """
at the margin"""

class Command(
    Base,
):
    name: str = "x"
    other = (name // 2)

    class Meta:
        def deep(self): pass

    def invoke(self):
        self.invoke()

    @property
    def size(self): return 1
    @size.setter
    def size(self, value): pass

    if WINDOWS:
        def console(self): pass
    def twice(self): pass
    def twice(self): pass

class CommandCollection(Command):
    def invoke(self): pass

@overload
def command(a: int): ...
def command(a): pass
LIMIT = 1
LIMIT = 2
''',
    "a.cs": """\
public partial class Router<T>
    : Base
{
    public Router() { }
#region Routes
    /// <summary>Route(it)</summary>
    public async Task<(int a, int b)> Route(string query)
    {
        return Route(query, 1);
    }

    int Route<U>(string query, int limit) => 1;
#endregion
    [Obsolete(Size)]
    public int Size { get; } = Route("");
    public List<Size> Sizes = new();
    Size Largest() => null;
}
""",
    "A.java": """\
class Box {
    /*
put(a) is overloaded
    */
    void put(int a) {
    }
    public <T> void put(T a) throws IOException {
    }
    static class Lid {
        void put() {}
    }
}
""",
    "a.ts": """\
export default class Store {
  get(key: string): string;
  get(key: number): number;
  get(key: any) {
    return this.get(key);
  }
  #hidden() {}
  static async load<T>(url = "//x") {
  }
  onClick = () => {
  };
}
export function parse(a: string): string;
export function parse(a: any) {
}
""",
    "a.go": "func (r *Reader) Close() {\n}\nfunc (w Writer) Close() {\n}\n",
    "a.rs": "impl<'a> Read for Cursor<'a> {\n    pub(crate) fn read(&self) {\n    }\n}\n",
    "a.lua": "function M.setup()\n  return 1\nend\n",
}


@pytest.mark.parametrize(
    ("file", "symbol", "lines"),
    [
        ("a.py", "Context.invoke", (6, 18)),
        ("a.py", "Command.invoke", (29, 30)),
        ("a.py", "Command.name", (23, 23)),
        ("a.py", "Command.Meta", (26, 27)),
        ("a.py", "Command.Meta.deep", (27, 27)),
        ("a.py", "Command.size", (32, 35)),
        ("a.py", "Command.console", (38, 38)),
        ("a.py", "command", (45, 47)),
        ("a.cs", "Router.Route", (7, 12)),
        ("a.cs", "Router.Router", (4, 4)),
        ("a.cs", "Router.Size", (15, 15)),
        ("A.java", "Box.put", (5, 8)),
        ("A.java", "Lid.put", (10, 10)),
        ("a.ts", "Store.get", (2, 6)),
        ("a.ts", "Store.#hidden", (7, 7)),
        ("a.ts", "Store.load", (8, 9)),
        ("a.ts", "Store.onClick", (10, 11)),
        ("a.ts", "parse", (13, 15)),
        ("a.go", "Writer.Close", (3, 4)),
        ("a.rs", "Cursor.read", (2, 3)),
        ("a.lua", "M.setup", (1, 3)),
    ],
)
def test_a_member_is_found_in_its_class_with_its_overloads(file, symbol, lines):
    assert find_lines(SOURCES[file], Anchor(file, symbol=symbol)) == lines


@pytest.mark.parametrize(
    ("file", "symbol", "message"),
    [
        ("a.py", "invoke", "matches 5 places"),
        ("a.py", "Command.twice", "matches 2 places"),
        ("a.py", "LIMIT", "matches 2 places"),
        ("a.go", "Close", "matches 2 places"),
        ("a.py", "Context.main", "matches nothing"),
        ("a.py", "Command.deep", "matches nothing"),
        ("a.py", "Command.Base", "matches nothing"),
        ("a.py", "CommandCollection.size", "matches nothing"),
        ("a.py", "Command.", "matches nothing"),
        ("a.rs", "Read.read", "matches nothing"),
    ],
)
def test_neighbours_and_namesakes_are_not_taken_for_it(file, symbol, message):
    with pytest.raises(Mistake, match=message):
        find_lines(SOURCES[file], Anchor(file, symbol=symbol))
