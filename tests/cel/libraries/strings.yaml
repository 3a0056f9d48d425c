charAt counts code points:
  expression: |-
    '日本語'.charAt(1) == '本'
  value: true
  cost: 2
charAt at the very end is empty:
  expression: |-
    'ab'.charAt(2) == ''
  value: true
  cost: 1
charAt past the end:
  expression: |-
    'ab'.charAt(3) == ''
  error: |-
    index out of range: 3
  cost: 1
charAt does not count from the end:
  expression: |-
    'ab'.charAt(-1) == 'b'
  error: |-
    index out of range: -1
  cost: 2
indexOf from a position:
  expression: |-
    'aéaéa'.indexOf('a', 1) == 2
  value: true
  cost: 1
indexOf from past the end finds nothing:
  expression: |-
    'ab'.indexOf('a', 9) == -1
  value: true
  cost: 1
indexOf finds nothing at any position:
  expression: |-
    'ab'.indexOf('', 9) == 9
  value: true
  cost: 1
indexOf from before the start:
  expression: |-
    'ab'.indexOf('a', -1) == 0
  error: |-
    index out of range: -1
  cost: 1
indexOf is priced by full tens of bytes:
  expression: |-
    'ééééééééééé'.indexOf('x') == -1
  value: true
  cost: 3
lastIndexOf of nothing is the length:
  expression: |-
    'aé'.lastIndexOf('') == 2
  value: true
  cost: 1
lastIndexOf may run past its position:
  expression: |-
    'abab'.lastIndexOf('ab', 2) == 2
  value: true
  cost: 1
lastIndexOf from past the end finds nothing:
  expression: |-
    'ab'.lastIndexOf('a', 2) == -1
  value: true
  cost: 1
substring to the end:
  expression: |-
    'aébc'.substring(1) == 'ébc'
  value: true
  cost: 2
substring does not clamp:
  expression: |-
    'abc'.substring(0, 63) == 'abc'
  error: |-
    index out of range: 63
  cost: 2
substring checks the order first:
  expression: |-
    'abc'.substring(9, 1) == ''
  error: |-
    invalid substring range. start: 9, end: 1
  cost: 1
only ASCII changes case:
  expression: |-
    'İÉa'.lowerAscii() == 'İÉa' && 'ßé-a'.upperAscii() == 'ßé-A'
  value: true
  cost: 4
trim knows Go's white space:
  expression: |-
    '\u00a0\t a\u001f'.trim() == 'a\u001f'
  value: true
  cost: 2
replace with a limit:
  expression: |-
    'aaa'.replace('a', 'b', 2) == 'bba' && 'aaa'.replace('a', 'b', -7) == 'bbb'
  value: true
  cost: 4
replace of nothing goes between characters:
  expression: |-
    'aé'.replace('', '-') == '-a-é-'
  value: true
  cost: 2
split keeps empty parts:
  expression: |-
    'a,,b,'.split(',') == ['a', '', 'b', '']
  value: true
  cost: 2
split with a limit:
  expression: |-
    'a,b,c'.split(',', 2) == ['a', 'b,c'] && 'a,b'.split(',', 0) == []
  value: true
  cost: 3
split into characters:
  expression: |-
    'aéb'.split('', 2) == ['a', 'éb'] && ''.split('') == [] && ''.split(',') == ['']
  value: true
  cost: 3
join is priced by its result:
  expression: |-
    ['aaaaaaaaaaaa', 'bbbbbbbbbbbb'].join(', ').size() == 26
  value: true
  cost: 8
join checks the first item as a type:
  expression: dyn([1]).join() == ''
  error: |-
    no such overload: join(list)
  cost: 1
join names a later item:
  expression: |-
    [dyn('a'), dyn(1.5)].join() == ''
  error: |-
    join: invalid input: 1.5
  cost: 1
quote escapes only what it must:
  expression: strings.quote('a"\n\\é\u0001') == '"a\\"\\n\\\\é\u0001"'
  value: true
  cost: 3
format takes a mixed list:
  expression: |-
    '%s=%d%%'.format(['a', 1]) == 'a=1%'
  value: true
  cost: 2
format in other bases:
  expression: |-
    '%b %b %o %x %X %x'.format([-5, true, 8u, -255, 'é', b'\x01']) == '-101 1 10 -ff C3A9 01'
  value: true
  cost: 5
format groups thousands:
  expression: |-
    '%.2f'.format([1234567.5]) == '1,234,567.50'
  value: true
  cost: 3
format rounds the exact value:
  expression: |-
    '%.0f %.0f %.2f %f'.format([2.5, -0.5, 2.675, -0.0]) == '2 -0 2.67 0.000000'
  value: true
  cost: 4
format takes the precision of %e for a width:
  expression: |-
    '%.16e'.format([-1.5e-7]) == ' -1.500000×10⁻⁰⁷'
  value: true
  cost: 3
format of what is not finite:
  expression: |-
    '%f %e %s'.format(['-Infinity', double('NaN'), double('Inf')]) == '-∞    NaN +Inf'
  value: true
  cost: 3
format keeps a precision in few bits:
  expression: |-
    '%.256f %.32768f %.100000001f'.format([0.5, 0.1, 0.1]) == '0.5 0.1 %!(NOVERB)'
  value: true
  cost: 5
format of a list:
  expression: |-
    '%s'.format([[1.5, 'a\n', b'b', null, int, duration('90s')]]) == '[1.500000, "a\\n", b"b", null, int, duration("90s")]'
  value: true
  cost: 7
format sorts a map by its printed keys:
  expression: |-
    '%s'.format([{2: 1u, 10: true, 'a': []}]) == '{"a":[], 10:true, 2:1}'
  value: true
  cost: 4
format of bytes that are not text:
  expression: |-
    '%s'.format([b'\xff']) == ''
  error: |-
    error during formatting: could not convert argument "invalid UTF-8 in bytes, cannot convert to string" to string
  cost: 1
format of a nested optional:
  expression: |-
    '%s'.format([[dyn(optional.none())]]) == ''
  error: |-
    error during formatting: no formatting function for optional_type
  cost: 23
format of a word as a number:
  expression: |-
    '%f'.format(['1.5']) == ''
  error: |-
    error during formatting: fixed-point clause can only be used on doubles, was given string
  cost: 1
format of the wrong type at run time:
  expression: |-
    '%d'.format([dyn(1.5)]) == ''
  error: |-
    error during formatting: decimal clause can only be used on integers, was given double
  cost: 1
format ignores spare arguments at run time:
  expression: ('%d' + '').format([1, 2]) == '1'
  value: true
  cost: 3
format with a lone percent at run time:
  expression: ('a%' + '').format([1]) == ''
  error: unexpected end of string
  cost: 2
format with the wrong type:
  expression: |-
    '%d'.format(['a']) == ''
  refused: |-
    compilation failed: ERROR: <input>:1:14: error during formatting: decimal clause can only be used on integers, was given string
format with an unprintable item:
  expression: |-
    '%s'.format([[quantity('1')]]) == ''
  refused: |-
    compilation failed: ERROR: <input>:1:23: error during formatting: string clause can only be used on strings, bools, bytes, ints, doubles, maps, lists, types, durations, and timestamps, was given kubernetes.Quantity
format with too few arguments:
  expression: |-
    '%s %s'.format([1]) == ''
  refused: |-
    compilation failed: ERROR: <input>:1:15: index 1 out of range
format with too many arguments:
  expression: |-
    '%s'.format([1, 2]) == ''
  refused: |-
    compilation failed: ERROR: <input>:1:12: too many arguments supplied to string.format (expected 1, got 2)
format with an unknown clause:
  expression: |-
    '%v'.format([1]) == ''
  refused: |-
    compilation failed: ERROR: <input>:1:12: could not parse formatting clause: unrecognized formatting clause "v"
format with an empty precision:
  expression: |-
    '%.f'.format([1.0]) == ''
  refused: |-
    compilation failed: ERROR: <input>:1:13: could not parse formatting clause: error while parsing precision: error while converting precision to integer: strconv.Atoi: parsing "": invalid syntax
format with an endless precision:
  expression: |-
    '%.2'.format([1.0]) == ''
  refused: |-
    compilation failed: ERROR: <input>:1:13: could not parse formatting clause: error while parsing precision: could not find end of precision specifier
