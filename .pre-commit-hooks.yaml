# Each hook reads the whole project, since a change to one file can break another.
- id: vapc-drift
  name: vapc compile --check
  description: Fail if the output folders are not what the specs compile to.
  entry: vapc compile --check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
- id: vapc-lint
  name: vapc lint
  description: Find mistakes in specs and hand-written policies.
  entry: vapc lint
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
- id: vapc-test
  name: vapc test
  description: Run the test suites offline.
  entry: vapc test
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
