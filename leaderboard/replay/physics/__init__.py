"""The rules of driving, written once. Python runs this source, numba compiles it, and
scripts/build-physics translates it for browsers. docs/spec/physics.md describes it.

To mean the same in all three, it keeps to integers under 2**53 and flat sequences. `a >> n` is
division by 2**n, rounded down. `//`, `%` and `&` see no negative number, nor `&` one over 2**31.
Names are unique across the modules, because the translation puts them in one scope.
"""
