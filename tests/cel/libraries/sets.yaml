contains ignores order and repeats:
  expression: sets.contains(['a', 'b'], ['b', 'a', 'b']) && !sets.contains(['a'], ['b'])
  value: true
  cost: 10
every list contains the empty one:
  expression: sets.contains([], []) && !sets.intersects([], [])
  value: true
  cost: 3
equivalent costs twice as much:
  expression: sets.equivalent([1, 2, 3], [3, 2, 1, 1]) && !sets.equivalent([1], [1, 2])
  value: true
  cost: 31
numbers are equal across types:
  expression: sets.intersects([dyn(1)], [dyn(1.0)])
  value: true
  cost: 2
true is not 1:
  expression: sets.intersects([dyn(1)], [dyn(true)])
  value: false
  cost: 2
items may be lists:
  expression: sets.contains([[1], [2]], [[2]])
  value: true
  cost: 3
a map is not a set:
  expression: |-
    sets.contains(dyn({'a': 1}), ['a'])
  error: |-
    no such overload: sets.contains(map, list)
  cost: 2
