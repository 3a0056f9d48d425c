matches anywhere:
  expression: |-
    'abc'.matches('b') && matches('abc', '^a') && !'abc'.matches('^b')
  value: true
  cost: 4
a dollar does not match before a final line break:
  expression: |-
    'a\n'.matches('a$')
  value: false
  cost: 1
classes of digits and words are ASCII:
  expression: |-
    '٣é'.matches(r'\d|\w')
  value: false
  cost: 2
no boundary lies inside a character:
  expression: |-
    'aéa'.matches(r'\B')
  value: false
  cost: 1
names of classes are forgiving:
  expression: |-
    'λ'.matches(r'^\p{greek}$') && 'a'.matches(r'^[\p{Lowercase_Letter}]$')
  value: true
  cost: 9
classes that RE2 lacks:
  expression: |-
    'é'.matches(r'[\P{ASCII}]') && 'a'.matches(r'\p{^Cn}')
  value: true
  cost: 5
a class that Go lacks:
  expression: |-
    'a'.matches(r'\p{Old_Italic}')
  refused: |-
    compilation failed: ERROR: <input>:1:13: invalid matches argument
quoted text is not syntax:
  expression: r'\C['.matches(r'^\Q\C[\E$')
  value: true
  cost: 3
a literal pattern is checked:
  expression: |-
    'a'.matches('(?=a)')
  refused: |-
    compilation failed: ERROR: <input>:1:13: invalid matches argument
the function checks its first argument:
  expression: matches('(', 'a')
  refused: |-
    compilation failed: ERROR: <input>:1:9: invalid matches argument
an open group:
  expression: |-
    'a'.matches('(' + 'a')
  error: |-
    error parsing regexp: missing closing ): `(a`
  cost: 2
an open class:
  expression: |-
    'a'.matches('a[' + r'\pL')
  error: |-
    error parsing regexp: missing closing ]: `[\pL`
  cost: 3
any byte:
  expression: |-
    'a'.matches(r'\C' + '')
  error: |-
    error parsing regexp: invalid escape sequence: `\C`
  cost: 2
the first fault is the one reported:
  expression: |-
    'a'.matches(r'a**\C' + '')
  error: |-
    error parsing regexp: invalid nested repetition operator: `**`
  cost: 3
look-behind:
  expression: |-
    'a'.matches('(?<=a)' + '')
  error: |-
    error parsing regexp: invalid named capture: `(?<=a)`
  cost: 3
a repeat that is too large:
  expression: |-
    'a'.matches('a{99999999999}' + '')
  error: |-
    error parsing regexp: invalid repeat count: `{99999999999}`
  cost: 6
a trailing backslash:
  expression: |-
    'a'.matches('a\\' + '')
  error: |-
    error parsing regexp: trailing backslash at end of expression: ``
  cost: 2
matches on a number with a constant pattern:
  expression: dyn(1).matches('a')
  error: no such overload
  cost: 1
matches on a number:
  expression: dyn(1).matches('a' + '')
  error: |-
    no such overload: matches
  cost: 2
find gives the whole match:
  expression: |-
    'a12b'.find('([0-9])[0-9]') == '12' && 'a'.find('b') == ''
  value: true
  cost: 5
findAll skips an empty match after another:
  expression: |-
    'abé'.findAll('b*') == ['', 'b', '']
  value: true
  cost: 2
findAll with a limit:
  expression: |-
    'aaa'.findAll('a', 2) == ['a', 'a'] && 'aaa'.findAll('a' + '', 0) == []
  value: true
  cost: 4
find with a bad constant:
  expression: |-
    'a'.find('(') == ''
  refused: |-
    program instantiation failed: error parsing regexp: missing closing ): `(`
find with a bad pattern:
  expression: |-
    'a'.find('(' + '') == ''
  error: |-
    Illegal regex: error parsing regexp: missing closing ): `(`
  cost: 2
findAll with a limit of the wrong type:
  expression: |-
    'a'.findAll('a' + '', dyn(1.0)) == []
  error: |-
    no such overload: findAll(string, string, double)
  cost: 2
