"""The solver of the dual problem (chapters 8 and 9).

From the inside out: ``smo`` takes pair steps and ``free`` the step on the free multipliers;
``blocks`` chooses the multipliers that they work on; ``driver`` decides when to stop. ``gram``
supplies the kernel values, which ``tiles`` and ``loops`` compute on ``threads``, and ``stored``
keeps. ``batch`` takes pair steps on many short problems at once.
"""

from svmkit.solver.driver import Solution, solve
from svmkit.solver.gram import Gram
from svmkit.solver.problem import Problem
from svmkit.solver.smo import pair_step
from svmkit.solver.tiles import Kernel

__all__ = ["Gram", "Kernel", "Problem", "Solution", "pair_step", "solve"]
