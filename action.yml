name: Assize
description: Stops any change to an Architecture Decision Record that lacks a review of that exact text.

inputs:
  base:
    description: The commit that the change starts from, and whose policy applies.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  gate:
    description: '"false" only puts assize on PATH.'
    default: "true"
  cache:
    description: '"false" builds afresh. Use that in a job that holds the signing key.'
    default: "true"

runs:
  using: composite
  steps:
    - name: Name the build
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.toml Cargo.lock src -type f | LC_ALL=C sort |
          git hash-object --no-filters --stdin-paths | git hash-object --stdin)
        echo "key=assize-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$digest" >> "$GITHUB_OUTPUT"

    - name: Restore the build
      id: restored
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/assize/bin
        key: ${{ steps.source.outputs.key }}

    - name: Build
      if: steps.restored.outputs.cache-hit != 'true'
      shell: bash
      run: |
        # Cargo obeys .cargo/ and rust-toolchain.toml in the current folder, so that must not be the workspace.
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --force --path . --root "$RUNNER_TEMP/assize" --target-dir "$RUNNER_TEMP/assize/target"

    # Saved here, because a cache's own last step is skipped when the gate fails.
    - name: Save the build
      if: inputs.cache == 'true' && steps.restored.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/assize/bin
        key: ${{ steps.source.outputs.key }}

    - name: Put it on PATH
      shell: bash
      run: echo "$RUNNER_TEMP/assize/bin" >> "$GITHUB_PATH"

    # Only what `--base` reads is trusted. A pull request's own assize.toml is not.
    - name: Trust the base's configuration
      shell: bash
      run: echo "ASSIZE_TRUST=${ASSIZE_TRUST:-base}" >> "$GITHUB_ENV"

    - name: Gate
      if: inputs.gate != 'false'
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        PROPOSED: ${{ github.event.pull_request.head.sha }}
      run: |
        if [[ $BASE =~ ^0*$ ]]; then
          echo "::error::This event names no commit to compare with. Set the input 'base', such as origin/main."
          exit 1
        fi
        # On the base branch nothing has changed, and the gate would pass.
        if [ -n "$PROPOSED" ] && ! git merge-base --is-ancestor "$PROPOSED" HEAD 2> /dev/null; then
          echo "::error::The pull request is not checked out with its history. Check out its head with 'fetch-depth: 0'."
          exit 1
        fi
        assize gate --base="$BASE" --format github
