- id: pawl-check
  name: pawl check
  description: Refuse a commit that weakens tests, bends the test harness or leaks a key.
  entry: pawl check --no-run --base HEAD
  language: node
  pass_filenames: false
  always_run: true
