"""Making individuals: at random, and from parents.

DEAP's own operators draw from the global `random`, change trees in place, and pick a type from a set,
whose order differs between processes. These share whatever they leave unchanged, so nothing is copied deeply.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from statistics import fmean

from deap.gp import PrimitiveTree

from pymae.errors import PymaeError
from pymae.evolution.grammar import Constant, Grammar, Individual, Node, size_of
from pymae.evolution.settings import CONSTANT_RULES, Settings

_TRIES = 1000
_BLENDED_WITH = 5


def ranked(population: Sequence[Individual], fitnesses: Sequence[float]) -> list[int]:
    """Places in the population, fittest first; of equals, the smallest first."""
    return sorted(range(len(population)), key=lambda place: (-fitnesses[place], size_of(population[place])))


def blended(parent: Individual, others: Sequence[Individual]) -> Individual:
    """The parent, each constant averaged with those that the others have at the end of the same path.

    Where fitness is noisy, the average of several winners is usually better than any of them.
    """
    child = []
    for which, tree in enumerate(parent):
        tables = [dict(zip(_paths(each[which]), each[which], strict=True)) for each in (parent, *others)]
        nodes = [
            Constant(fmean(table[path].value for table in tables if path in table), node.ret)
            if isinstance(node, Constant)
            else node
            for path, node in zip(_paths(tree), tree, strict=True)
        ]
        child.append(PrimitiveTree(nodes))
    return tuple(child)


def _paths(tree: PrimitiveTree) -> Iterator[str]:
    """For each node, the functions and arguments that lead to it, and whether it is a constant."""
    waiting = [""]
    for node in tree:
        path = waiting.pop()
        yield path + "#" * isinstance(node, Constant)
        waiting += [f"{path}{node.name}.{argument}/" for argument in reversed(range(node.arity))]


class Breeder:
    """Makes one generation."""

    def __init__(self, grammar: Grammar, settings: Settings, generation: int) -> None:
        self._grammar, self._settings, self._random = grammar, settings, settings.stream(generation)
        self._choices: dict[tuple[str, int], tuple[list[Node | None], list[Node]]] = {}

    def founders(self, start: Sequence[Individual]) -> list[Individual]:
        if len(start) > self._settings.population:
            raise PymaeError(
                f"{len(start)} individuals cannot start a population of {self._settings.population}"
            )
        return [*start, *(self.stranger() for _ in range(self._settings.population - len(start)))]

    def stranger(self) -> Individual:
        return tuple(map(self._first_tree, self._grammar.roots))

    def offspring(self, parents: Sequence[Individual], fitnesses: Sequence[float]) -> list[Individual]:
        settings, random, places = self._settings, self._random, range(len(parents))

        def winner() -> Individual:
            return parents[max(random.choices(places, k=settings.tournament), key=fitnesses.__getitem__)]

        operators = (
            lambda: self.cross(winner(), winner()),
            lambda: [self.mutate(winner())],
            lambda: [self.mutate_constants(winner())],
            lambda: [winner()],
            lambda: [self._shaken(blended(winner(), [winner() for _ in range(_BLENDED_WITH)]))],
        )
        chances = list(accumulate(settings.chances))
        children = [parents[place] for place in ranked(parents, fitnesses)[: settings.elites]]
        while len(children) < settings.population:
            children += random.choices(operators, cum_weights=chances)[0]()
        return children[: settings.population]

    def cross(self, mother: Individual, father: Individual) -> list[Individual]:
        """Swap subtrees of one type between the same tree of both."""
        which = self._random.randrange(len(mother))
        hers, his = mother[which], father[which]
        shared = {node.ret for node in his}
        here = self._subtree(hers, [place for place, node in enumerate(hers) if node.ret in shared])
        kind = hers[here.start].ret
        there = self._subtree(his, [place for place, node in enumerate(his) if node.ret == kind])
        return [
            self._grafted(mother, which, here, his[there]),
            self._grafted(father, which, there, hers[here]),
        ]

    def mutate(self, parent: Individual) -> Individual:
        which, part = self._any_subtree(parent)
        return self._grafted(parent, which, part, self._grown(parent[which][part.start].ret))

    def mutate_constants(self, parent: Individual) -> Individual:
        which, part = self._any_subtree(parent)
        return self._grafted(parent, which, part, self._with_new_constants(parent[which][part]))

    def _shaken(self, parent: Individual) -> Individual:
        return tuple(PrimitiveTree(self._with_new_constants(tree)) for tree in parent)

    def _with_new_constants(self, nodes: Sequence[Node]) -> list[Node]:
        rule, step = CONSTANT_RULES[self._settings.constant_rule], self._settings.constant_step
        return [
            Constant(rule(node.value, self._random.gauss(0, step)), node.ret)
            if isinstance(node, Constant)
            else node
            for node in nodes
        ]

    def _any_subtree(self, parent: Individual) -> tuple[int, slice]:
        which = self._random.randrange(len(parent))
        return which, self._subtree(parent[which], range(len(parent[which])))

    def _subtree(self, tree: PrimitiveTree, places: Sequence[int]) -> slice:
        wants_inner = self._random.random() < self._settings.inner_node
        preferred = [place for place in places if (tree[place].arity > 0) is wants_inner]
        return tree.searchSubtree(self._random.choice(preferred or places))

    def _grafted(self, parent: Individual, which: int, part: slice, nodes: list[Node]) -> Individual:
        """The parent stands in for a child that would be too large."""
        old = parent[which]
        tree = PrimitiveTree(old[: part.start] + nodes + old[part.stop :])
        return (*parent[:which], tree, *parent[which + 1 :]) if self._fits(tree) else parent

    def _fits(self, tree: PrimitiveTree) -> bool:
        limit = self._settings.max_depth
        return len(tree) <= self._settings.max_nodes and (len(tree) <= limit or tree.height < limit)

    def _first_tree(self, kind: str) -> PrimitiveTree:
        for _ in range(_TRIES):
            if self._fits(tree := PrimitiveTree(self._grown(kind))):
                return tree
        raise PymaeError(f"random trees of type {kind} do not fit the limits on depth and nodes")

    def _grown(self, root: str) -> list[Node]:
        """Ramped half-and-half. Branches end early or late where their types leave no choice."""
        random = self._random
        shallowest, deepest = self._settings.first_depths
        limit = random.randint(shallowest, deepest)
        leaves_from = limit if random.random() < 0.5 else shallowest
        nodes, wanted = [], [(root, 1)]
        while wanted:
            kind, depth = wanted.pop()
            anything, functions = self._choices.get((kind, limit - depth)) or self._list(kind, limit - depth)
            choices = anything if depth >= leaves_from or not functions else functions
            node = choices[int(random.random() * len(choices))] or Constant(random.random(), kind)
            nodes.append(node)
            if node.arity:
                wanted += [(argument, depth + 1) for argument in reversed(node.args)]
        return nodes

    def _list(self, kind: str, room: int) -> tuple[list[Node | None], list[Node]]:
        """The nodes that can end in `room` more levels, and the functions among them. None: a constant."""
        depths = self._grammar.least_depths
        below = max(room, depths[kind] - 1)
        fitting = [
            node
            for node in self._grammar.nodes.values()
            if node.ret == kind and (not node.arity or max(map(depths.__getitem__, node.args)) <= below)
        ]
        constant = [None] if kind in self._grammar.constants else []
        self._choices[kind, room] = [*fitting, *constant], [node for node in fitting if node.arity]
        return self._choices[kind, room]
