a check:
  expression: authorizer.group('apps').resource('deployments').subresource('scale').namespace('a').name('b').check('update').allowed()
  value: true
  cost: 350007
a service account does not have the user's rights:
  expression: authorizer.serviceAccount('a', 'b').path('/metrics').check('get').allowed()
  value: false
  cost: 350004
a decision:
  expression: |-
    [authorizer.path('/').check('get')].all(d, !d.errored() && d.error() == '' && d.reason() == '')
  value: true
  cost: 350023
selectors are priced by their length:
  expression: authorizer.group('').resource('pods').fieldSelector('a=b').labelSelector('c in (d, e),f').check('list').allowed()
  value: true
  cost: 350477
three checks cost too much:
  expression: |-
    [1, 2, 3].all(i, authorizer.path('/').check('get').allowed())
  error: |-
    operation cancelled: actual cost limit exceeded
a blank path:
  expression: authorizer.path(' ').check('get').allowed()
  error: path must not be empty
  cost: 350003
a blank resource:
  expression: authorizer.group('').resource('').check('get').allowed()
  error: resource must not be empty
  cost: 350004
a bad account name:
  expression: authorizer.serviceAccount('A', 'B').path('/').check('get').allowed()
  error: Invalid service account name
  cost: 350004
a bad account namespace:
  expression: authorizer.serviceAccount('a.b', 'c').path('/').check('get').allowed()
  error: Invalid service account namespace
  cost: 350004
checks cannot be compared:
  expression: authorizer == authorizer
  error: no such overload
  cost: 3
