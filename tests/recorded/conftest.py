# The tests that read these suites compare more than the plugin does.
collect_ignore_glob = ["*.test.yaml"]
