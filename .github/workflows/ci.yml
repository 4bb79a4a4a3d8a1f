name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.100"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04-arm, macos-latest, windows-latest]
        command: [cargo test --workspace --all-features --locked]
        include:
          - system: ubuntu-latest
            command: .ci/run
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.100 --profile minimal --component clippy,rustfmt
      - run: ${{ matrix.command }}
      - uses: actions/upload-artifact@v5
        if: failure()
        with:
          name: golden-report-${{ matrix.system }}
          path: target/golden-report
          if-no-files-found: ignore

  distribute:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.100 --profile minimal --target wasm32-unknown-unknown
      - run: cargo build --locked --target wasm32-unknown-unknown -p durer-gmath -p durer-raster -p durer-texel -p durer-trace
      - run: cargo package --workspace --exclude xtask --exclude tests --locked
