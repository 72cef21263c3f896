name: gitmem
on: [push, pull_request]
permissions:
  contents: read
jobs:
  scan:
    runs-on: ubuntu-latest
    env:
      # The name gitmem on PyPI is another project's, so this installs from a git URL.
      GITMEM_SOURCE: @SOURCE@
      GITMEM_SOURCE_OVERRIDE: ${{ vars.GITMEM_SOURCE }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install gitmem
        run: >-
          pip install
          "${GITMEM_SOURCE_OVERRIDE:-${GITMEM_SOURCE:?set the repository variable GITMEM_SOURCE to git+URL}}"
      - name: Scan every commit
        run: gitmem scan --history
