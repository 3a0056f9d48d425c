equal amounts in other units:
  expression: quantity('1.5Gi') == quantity('1536Mi') && quantity('1e3') == quantity('1k')
  value: true
  cost: 6
order:
  expression: quantity('1Ki').isGreaterThan(quantity('1k')) && quantity('-1').isLessThan(quantity('1n'))
  value: true
  cost: 6
a huge exponent:
  expression: quantity('1e400').compareTo(quantity('9E')) == 1 && quantity('1e400').asApproximateFloat() > 1e308
  value: true
  cost: 7
less than a nano is rounded up:
  expression: quantity('0.1n') == quantity('1n')
  value: true
  cost: 3
binary amounts are capped:
  expression: quantity('8Ei') == quantity('9223372036854775807')
  value: true
  cost: 4
isQuantity:
  expression: isQuantity('-') && isQuantity('+.5Mi') && !isQuantity('4K') && !isQuantity(' 1') && !isQuantity('Ei')
  value: true
  cost: 8
isInteger goes by the writing:
  expression: quantity('2Ti').isInteger() && !quantity('3.0').isInteger() && !quantity('2Pi').isInteger()
  value: true
  cost: 8
asInteger overflows:
  expression: quantity('10E').asInteger() > 0
  error: cannot convert value to integer
  cost: 3
asApproximateFloat rounds twice:
  expression: quantity('700m').asApproximateFloat() == 0.7000000000000001
  value: true
  cost: 3
sign is a function:
  expression: sign(quantity('-1m')) == -1 && sign(quantity('0Gi')) == 0
  value: true
  cost: 6
add and sub:
  expression: quantity('1Ki').sub(24).add(quantity('1k')).asInteger() == 2000
  value: true
  cost: 6
a sum past 64 bits:
  expression: quantity('9E').add(quantity('9E')) == quantity('18E')
  value: true
  cost: 5
a sum on the right of an equality:
  expression: quantity('2') == quantity('1').add(1)
  error: no such overload
  cost: 4
adding changes a wide receiver:
  expression: |-
    [quantity('1.5Gi')].all(q, q.add(1).compareTo(q) == 0)
  value: true
  cost: 20
adding leaves a narrow receiver:
  expression: |-
    [quantity('1Gi')].all(q, q.add(1).compareTo(q) == 1)
  value: true
  cost: 20
comparing with a wide quantity widens:
  expression: |-
    [quantity('1')].all(q, q.isLessThan(quantity('1.5Gi')) && !q.isInteger())
  value: true
  cost: 21
a quantity does not survive optMap:
  expression: optional.of('0.5').optMap(s, quantity(s)).value().isInteger()
  error: |-
    unsupported conversion to ref.Val: (*resource.Quantity)500m
  cost: 9
a bad shape:
  expression: quantity('1 Gi').isInteger()
  error: quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'
  cost: 2
a bad suffix:
  expression: quantity('1K').isInteger()
  error: unable to parse quantity's suffix
  cost: 2
a missing number:
  expression: quantity('Ei').isInteger()
  error: unable to parse numeric part of quantity
  cost: 2
