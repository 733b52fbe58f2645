"""Finds import cycles among the files of a Rust crate.

A file imports another if any path in it leads there. Declaring a module imports nothing, and a path
through a file that only declares and re-exports leads to wherever that file got the name.
"""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Names = tuple[str, ...]

USE: re.Pattern[str] = re.compile(r"\buse\s+([\w\s:{},*$]+);")
DECLARATION: re.Pattern[str] = re.compile(r"#!?\[.*?\]|\bpub\b(\(.*?\))?|\bmod\s+\w+;", re.DOTALL)


def imports(tree: str) -> Iterator[tuple[str, Names]]:
    """Each name that the tree of a `use` binds, with its path."""
    prefixes: list[Names] = [()]
    path: Names = ()
    for token, continues, alias in re.findall(r"(\w+|[{},*])(\s*::)?(?:\s+as\s+(\w+))?", tree):
        if token == "{":
            prefixes.append(path)
        elif token == "}":
            prefixes.pop()
        elif token == ",":
            path = prefixes[-1]
        else:
            if token != "self" or not path:
                path += (token,)
            if not continues:
                yield alias or path[-1], path


def without_inline_modules(text: str) -> str:
    """The text with each `super` that only leaves an inline module turned into `self`."""
    depth = 0
    inline: list[int] = []

    def rewrite(token: re.Match[str]) -> str:
        nonlocal depth
        if token[1]:
            return "self::" + "super::" * (token[1].count("super") - len(inline))
        if token[0].startswith("mod"):
            inline.append(depth)
        depth += -1 if token[0] == "}" else 1
        if inline and inline[-1] == depth:
            inline.pop()
        return token[0]

    return re.sub(r"((?:super::)+)|\bmod\s+\w+\s*\{|[{}]", rewrite, text)


class Module:
    def __init__(self, file: Path, code: str) -> None:
        self.file = file
        code = without_inline_modules(code)
        found = [pair for tree in USE.findall(code) for pair in imports(tree)]
        self.bound = {name: path for name, path in found if name != "*"}
        self.globs = [path[:-1] for name, path in found if name == "*"]
        rest = USE.sub("", code)
        self.is_transparent = not DECLARATION.sub("", rest).strip()
        self.words = set(re.findall(r"\w+", rest))
        written = re.findall(r"(?<![\w:])\w+(?:::\w+)+", rest)
        self.paths = [path for name, path in found if name != "*"]
        self.paths += [tuple(path.split("::")) for path in written]
        self.paths += [(*glob, word) for glob in self.globs for word in self.words]


class Crate:
    def __init__(self, root: Path, sources: dict[Path, str]) -> None:
        """`sources` has the code of each file under `root`, without comments, strings and tests."""
        self.modules: dict[Names, Module] = {}
        for file, code in sources.items():
            parts = file.relative_to(root).with_suffix("").parts
            is_head = parts[-1] == "mod" or parts in (("lib",), ("main",))
            self.modules[parts[:-1] if is_head else parts] = Module(file, code)

    def targets(self, start: Names, path: Names) -> Iterator[Names]:
        """The module that `path` leads to, if it stays in the crate; through globs, maybe several."""
        here = start
        for place, name in enumerate(path):
            module = self.modules[here]
            if name in ("crate", "self", "super"):
                here = {"crate": (), "self": here, "super": here[:-1]}[name]
            elif (*here, name) in self.modules:
                here = (*here, name)
            elif module.is_transparent or here == start:
                # A name that is bound to itself is another crate's.
                if module.bound.get(name, (name,))[0] != name:
                    yield from self.targets(here, module.bound[name] + path[place + 1 :])
                elif here != start:
                    for glob in module.globs:
                        found = self.targets(here, glob + path[place:])
                        yield from (one for one in found if name in self.modules[one].words)
                return
            else:
                break
        if not self.modules[here].is_transparent:
            yield here

    def cycles(self, directory: Path) -> Iterator[list[Path]]:
        """Cycles among the files under `directory`, each file importing the next."""
        graph = {
            name: {found for path in module.paths for found in self.targets(name, path)} - {name}
            for name, module in self.modules.items()
            if module.file.is_relative_to(directory) and not module.is_transparent
        }
        while True:
            try:
                TopologicalSorter({name: sorted(graph[name]) for name in graph}).prepare()
                return
            except CycleError as error:
                cycle = error.args[1][::-1]
                graph[cycle[0]].remove(cycle[1])
                yield [self.modules[name].file for name in cycle]
