the parts:
  expression: |-
    [url('HTTPS://u:p@Host:8443/a%2fb?q#f')].all(u, [u.getScheme(), u.getHost(), u.getHostname(), u.getPort(), u.getEscapedPath()] == ['https', 'Host:8443', 'Host', '8443', '/a%2fb'])
  value: true
  cost: 39
an IPv6 host:
  expression: url('http://[fe80::1%25eth0]:80').getHostname() == 'fe80::1%eth0'
  value: true
  cost: 6
a path is escaped afresh if it must be:
  expression: url('/a b%2f').getEscapedPath() == '/a%20b/'
  value: true
  cost: 3
a query drops what it cannot read:
  expression: |-
    url('/?a=1&a=%C3%A9+b&c;d=1&e=%zz&f').getQuery() == {'a': ['1', 'é b'], 'f': ['']}
  value: true
  cost: 5
a query can hold bytes that are not text:
  expression: url('/?a=%ff%e2%82').getQuery()['a'][0].size() == 3
  value: true
  cost: 8
a URL needs a scheme or a slash:
  expression: isURL('mailto:a') && isURL('/a') && !isURL('example.com/a') && !isURL('')
  value: true
  cost: 6
isURL overlooks a fragment:
  expression: isURL('/?#%zz')
  value: true
  cost: 1
url does not:
  expression: url('/?#%zz').getHost() == ''
  error: |-
    URL parse error during conversion from string: parse "/?#%zz": invalid URL escape "%zz"
  cost: 2
equal URLs may be written differently:
  expression: url('HTTP://a/é') == url('http://a/%C3%A9') && url('/a') != url('/a?')
  value: true
  cost: 7
a relative URL:
  expression: url('a/b').getHost() == ''
  error: |-
    URL parse error during conversion from string: parse "a/b": invalid URI for request
  cost: 2
a control character:
  expression: url('/a\n').getHost() == ''
  error: |-
    URL parse error during conversion from string: parse "/a\n": net/url: invalid control character in URL
  cost: 2
a bad port:
  expression: url('http://a:b/').getHost() == ''
  error: |-
    URL parse error during conversion from string: parse "http://a:b/": invalid port ":b" after host
  cost: 3
a space in the host:
  expression: url('http://a b/').getHost() == ''
  error: |-
    URL parse error during conversion from string: parse "http://a b/": invalid character " " in host name
  cost: 3
an escape in the host:
  expression: url('http://%41/').getHost() == ''
  error: |-
    URL parse error during conversion from string: parse "http://%41/": invalid URL escape "%41"
  cost: 3
a bad user:
  expression: url('http://a b@c/').getHost() == ''
  error: |-
    URL parse error during conversion from string: parse "http://a b@c/": net/url: invalid userinfo
  cost: 3
a name in brackets:
  expression: url('http://[a]/').getHost() == ''
  error: |-
    URL parse error during conversion from string: parse "http://[a]/": invalid host: ParseAddr("a"): unable to parse IP
  cost: 3
IPv4 in brackets:
  expression: url('http://[1.2.3.4]/').getHost() == ''
  error: |-
    URL parse error during conversion from string: parse "http://[1.2.3.4]/": invalid IP-literal
  cost: 3
