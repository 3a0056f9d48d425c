a valid string has no problems:
  expression: |-
    !format.dns1123Label().validate('web-1').hasValue()
  value: true
  cost: 11
a label with dots:
  expression: format.dns1123Label().validate('a.b').value() == ['must not contain dots']
  value: true
  cost: 11
a line break does not end a name:
  expression: format.dns1123Subdomain().validate('a\n').hasValue()
  value: true
  cost: 17
a label that starts with a digit:
  expression: format.dns1035Label().validate('1a').value()[0].endsWith("(e.g. 'my-name',  or 'abc-123', regex used for validation is '[a-z]([-a-z0-9]*[a-z0-9])?')")
  value: true
  cost: 37
length is in bytes:
  expression: format.labelValue().validate('éééééééééééééééééééééééééééééééé').value()[0] == 'must be no more than 63 characters'
  value: true
  cost: 48
a prefix hides its last two characters:
  expression: |-
    !format.dns1123LabelPrefix().validate('a_-').hasValue()
  value: true
  cost: 11
each part of a qualified name:
  expression: format.qualifiedName().validate('/').value().map(p, p.substring(0, 24)) == ['prefix part must be non-', 'name part must be non-em', 'name part must consist o']
  value: true
  cost: 88
a qualified name with two slashes:
  expression: format.qualifiedName().validate('a/b/c').value()[0].endsWith("(e.g. 'example.com/MyName')")
  value: true
  cost: 52
uri:
  expression: |-
    format.uri().validate('a').value() == ['parse "a": invalid URI for request']
  value: true
  cost: 279
uuid needs no dashes:
  expression: |-
    !format.uuid().validate('123E4567E89B12D3A456426614174000').hasValue()
  value: true
  cost: 75
base64 needs padding and content:
  expression: |-
    ['YQ', '', 'YQ==\n'].all(s, format.byte().validate(s).hasValue()) && !format.byte().validate('YQ==').hasValue()
  value: true
  cost: 106
leap years:
  expression: |-
    !format.date().validate('0000-02-29').hasValue() && format.date().validate('1900-02-29').hasValue()
  value: true
  cost: 77
datetime:
  expression: |-
    !format.datetime().validate('2020-01-01t00:00:00.5+99:00').hasValue() && format.datetime().validate('2020-01-01T00:00:60Z').hasValue()
  value: true
  cost: 113
named:
  expression: format.named('uuid').value() == format.uuid() && !format.named('email').hasValue()
  value: true
  cost: 7
