isSorted allows equal neighbours:
  expression: |-
    [1, 1, 2].isSorted() && !['b', 'a'].isSorted() && [].isSorted()
  value: true
  cost: 4
isSorted passes over what it cannot compare:
  expression: |-
    [dyn(2), dyn('a'), dyn(1)].isSorted()
  value: true
  cost: 2
isSorted fails on an item without an order:
  expression: |-
    [dyn(1), dyn(null)].isSorted()
  error: no such overload
  cost: 2
min and max compare across numbers:
  expression: |-
    [dyn(2), dyn(1.5), dyn(3u)].min() == 1.5 && [dyn(2), dyn(3u)].max() == 3u
  value: true
  cost: 7
max passes over NaN:
  expression: |-
    [1.0, double('NaN'), 2.0].max() == 2.0
  value: true
  cost: 4
min of nothing:
  expression: dyn([]).min() == 0
  error: min called on empty list
  cost: 1
max of nothing:
  expression: dyn([]).max() == 0
  error: max called on empty list
  cost: 1
sum of durations:
  expression: |-
    [duration('1m'), duration('1s')].sum() == duration('61s')
  value: true
  cost: 3
sum of nothing has the list's type:
  expression: |-
    [1.5].filter(x, false).sum() + 0.5 == 0.5
  value: true
  cost: 3
sum overflows:
  expression: |-
    [9223372036854775807, 1].sum() > 0
  error: integer overflow
  cost: 3
sum does not mix numbers:
  expression: |-
    [dyn(1), dyn(1.5)].sum() == 2.5
  error: no such overload
  cost: 3
sum of strings:
  expression: |-
    ['a'].sum() == 'a'
  refused: |-
    compilation failed: ERROR: <input>:1:10: found no matching overload for 'sum' applied to 'list(string).()'
indexOf does not take true for 1:
  expression: |-
    [dyn(true), dyn(1.0)].indexOf(1) == 1
  value: true
  cost: 3
lastIndexOf:
  expression: |-
    [[1], [2], [1]].lastIndexOf([1]) == 2 && [1].lastIndexOf(2) == -1
  value: true
  cost: 6
a search is priced by all that the list holds:
  expression: |-
    [{'aaaaaaaaaaaa': [1, 2, 3]}].indexOf({}) == -1
  value: true
  cost: 5
sort is not in any release:
  expression: |-
    [2, 1].sort() == [1, 2]
  refused: |-
    compilation failed: ERROR: <input>:1:12: undeclared reference to 'sort' (in container '')
