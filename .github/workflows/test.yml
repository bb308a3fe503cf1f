name: Test
on:
  push: { branches: [main] }
  pull_request:
permissions:
  contents: read
jobs:
  # What can't be run on Linux: the sandbox of macOS, with real commands in it.
  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: npm ci --ignore-scripts
      - run: npm run test:unit
      - run: npm start
      # With CI set, the tests would insist on the services that only Linux has.
      - run: env -u CI npm test -- tests/workspace/sandbox tests/workspace/secrets tests/hosts
