families:
  expression: ip('10.0.0.1').family() == 4 && ip('::1.2.3.4').family() == 6
  value: true
  cost: 6
the canonical text:
  expression: string(ip('2001:DB8:0:0:1:0:0:1')) == '2001:db8::1:0:0:1'
  value: true
  cost: 5
one group of zeros is not shortened:
  expression: ip.isCanonical('1:0:3:4:5:6:7:8') && !ip.isCanonical('1::3:4:5:6:7:8')
  value: true
  cost: 7
special addresses:
  expression: ip('::').isUnspecified() && ip('127.9.9.9').isLoopback() && ip('febf::').isLinkLocalUnicast()
  value: true
  cost: 6
link-local multicast:
  expression: ip('ff12::1').isLinkLocalMulticast() && ip('224.0.0.9').isLinkLocalMulticast() && !ip('224.0.1.1').isLinkLocalMulticast()
  value: true
  cost: 7
a private address is global:
  expression: ip('10.0.0.1').isGlobalUnicast() && !ip('255.255.255.255').isGlobalUnicast()
  value: true
  cost: 6
isIP:
  expression: isIP('::') && !isIP('1.2.3') && !isIP(' 1.2.3.4') && !isIP('١.2.3.4')
  value: true
  cost: 7
the type has a name:
  expression: type(ip('::')) == net.IP
  value: true
  cost: 3
inequality is priced by size:
  expression: ip('::1') != ip('::2')
  value: true
  cost: 4
an address is not a string:
  expression: ip('::') == dyn('::')
  error: no such overload
  cost: 2
a leading zero:
  expression: ip('01.2.3.4').family() == 4
  error: |-
    IP Address "01.2.3.4" parse error during conversion from string: ParseAddr("01.2.3.4"): IPv4 field has octet with leading zero
  cost: 3
a field that is too large:
  expression: ip('1.2.3.256').family() == 4
  error: |-
    IP Address "1.2.3.256" parse error during conversion from string: ParseAddr("1.2.3.256"): IPv4 field has value >255
  cost: 3
an empty field:
  expression: ip('1..3.4').family() == 4
  error: |-
    IP Address "1..3.4" parse error during conversion from string: ParseAddr("1..3.4"): IPv4 field must have at least one digit (at ".3.4")
  cost: 3
two gaps:
  expression: ip('1::2::3').family() == 6
  error: |-
    IP Address "1::2::3" parse error during conversion from string: ParseAddr("1::2::3"): multiple :: in address (at ":3")
  cost: 3
a gap that stands for nothing:
  expression: ip('1:2:3:4::5:6:7:8').family() == 6
  error: |-
    IP Address "1:2:3:4::5:6:7:8" parse error during conversion from string: ParseAddr("1:2:3:4::5:6:7:8"): the :: must expand to at least one field of zeros
  cost: 4
nine groups:
  expression: ip('1:2:3:4:5:6:7:8:9').family() == 6
  error: |-
    IP Address "1:2:3:4:5:6:7:8:9" parse error during conversion from string: ParseAddr("1:2:3:4:5:6:7:8:9"): trailing garbage after address (at "9")
  cost: 4
IPv4 in the middle:
  expression: ip('1:2:1.2.3.4').family() == 6
  error: |-
    IP Address "1:2:1.2.3.4" parse error during conversion from string: ParseAddr("1:2:1.2.3.4"): embedded IPv4 address must replace the final 2 fields of the address (at "1.2.3.4")
  cost: 4
a zone:
  expression: ip('fe80::1%eth0').family() == 6
  error: IP address "fe80::1%eth0" with zone value is not allowed
  cost: 4
a mapped address:
  expression: ip('::ffff:102:304').family() == 6
  error: IPv4-mapped IPv6 address "::ffff:102:304" is not allowed
  cost: 4
