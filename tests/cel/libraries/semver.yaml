the numbers:
  expression: |-
    [semver('1.20.3-rc.1+b')].all(v, [v.major(), v.minor(), v.patch()] == [1, 20, 3])
  value: true
  cost: 33
numbers compare as numbers:
  expression: semver('1.10.0').isGreaterThan(semver('1.9.0'))
  value: true
  cost: 3
a pre-release comes first:
  expression: semver('1.0.0-rc.1').isLessThan(semver('1.0.0'))
  value: true
  cost: 3
pre-releases:
  expression: semver('1.0.0-9').compareTo(semver('1.0.0-a')) == -1 && semver('1.0.0-a.10').compareTo(semver('1.0.0-a.9')) == 1
  value: true
  cost: 8
build metadata does not count:
  expression: semver('1.0.0+a') == semver('1.0.0+b')
  value: true
  cost: 3
normalising:
  expression: semver('v01.02', true) == semver('1.2.0') && !isSemver('v1.2.0') && isSemver('1', true)
  value: true
  cost: 6
a number past 63 bits wraps:
  expression: semver('18446744073709551615.0.0').major() == -1
  value: true
  cost: 5
a number past 64 bits:
  expression: semver('18446744073709551616.0.0').major() == 0
  error: |-
    strconv.ParseUint: parsing "18446744073709551616": value out of range
  cost: 5
too few numbers:
  expression: semver('1.2').major() == 1
  error: No Major.Minor.Patch elements found
  cost: 3
a leading zero:
  expression: semver('1.02.3').major() == 1
  error: Minor number must not contain leading zeroes "02"
  cost: 3
an empty pre-release:
  expression: semver('1.2.3-').major() == 1
  error: Prerelease is empty
  cost: 3
bad build metadata:
  expression: semver('1.2.3+a_b').major() == 1
  error: Invalid character(s) found in build meta data "a_b"
  cost: 3
a short version with a pre-release:
  expression: semver('1.2-rc', true).major() == 1
  error: short version cannot contain PreRelease/Build meta data
  cost: 3
