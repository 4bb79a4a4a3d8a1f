name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.100 --profile minimal --component clippy,rustfmt
      - run: .ci/run
        env:
          RUSTUP_TOOLCHAIN: "1.100"
      - uses: actions/upload-artifact@v5
        if: failure()
        with:
          name: golden-report
          path: target/golden-report
          if-no-files-found: ignore
