containsIP:
  expression: cidr('10.1.2.3/8').containsIP('10.255.0.1') && !cidr('10.0.0.0/9').containsIP(ip('10.128.0.0'))
  value: true
  cost: 7
families do not mix:
  expression: cidr('::/0').containsIP('1.2.3.4') || cidr('0.0.0.0/0').containsCIDR('::/0')
  value: false
  cost: 5
containsCIDR:
  expression: cidr('10.0.0.0/8').containsCIDR('10.1.0.0/16') && !cidr('10.0.0.0/16').containsCIDR(cidr('10.0.0.0/8'))
  value: true
  cost: 13
a string chosen at run time is free:
  expression: cidr('2001:db8::/32').containsIP(dyn('2001:db8:0:0:0:0:0:1'))
  value: true
  cost: 3
host bits stay until masked:
  expression: string(cidr('10.1.2.3/8').ip()) == '10.1.2.3' && cidr('10.1.2.3/8').masked() == cidr('10.0.0.0/8')
  value: true
  cost: 8
prefixLength:
  expression: cidr('::/127').prefixLength() == 127
  value: true
  cost: 3
isCIDR:
  expression: isCIDR('::/0') && !isCIDR('::') && !isCIDR('::/+1') && !isCIDR('::/01')
  value: true
  cost: 7
a prefix that is too long:
  expression: cidr('1.2.3.4/33').prefixLength() == 33
  error: |-
    network address parse error during conversion from string: network address parse error during conversion from string: netip.ParsePrefix("1.2.3.4/33"): prefix length out of range
  cost: 3
a zone:
  expression: cidr('fe80::%a/10').prefixLength() == 10
  error: |-
    network address parse error during conversion from string: network address parse error during conversion from string: netip.ParsePrefix("fe80::%a/10"): IPv6 zones cannot be present in a prefix
  cost: 4
a mapped range:
  expression: cidr('::ffff:1.2.3.4/100').prefixLength() == 100
  error: |-
    network address parse error during conversion from string: IPv4-mapped IPv6 address "::ffff:1.2.3.4/100" is not allowed
  cost: 4
containsIP loses the reason:
  expression: cidr('::/0').containsIP('x')
  error: no such overload
  cost: 2
containsCIDR keeps it:
  expression: cidr('::/0').containsCIDR('x/1')
  error: |-
    network address parse error during conversion from string: network address parse error during conversion from string: netip.ParsePrefix("x/1"): ParseAddr("x"): unable to parse IP
  cost: 3
