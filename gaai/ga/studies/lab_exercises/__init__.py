"""The solutions of the Lab lesson's exercises. The page shows each module whole, for a reader to paste."""

from gaai.ga.lab.guards import Guard
from gaai.ga.lab.skills.sets import algebra
from gaai.ga.studies.lab_exercises.greedy import has_set_characters, lost
from gaai.ga.studies.lab_exercises.tritone import tritone_substitute

__all__ = ["GREEDY", "has_set_characters", "lost", "tritone_substitute"]

GREEDY = Guard("greedy-algebra", has_set_characters, algebra)
