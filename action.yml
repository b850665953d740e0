name: Assize
description: Stops any change to an Architecture Decision Record, the site or the code that lacks its review.

inputs:
  base:
    description: The commit that the change starts from, and whose policy applies.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  gate:
    description: '"false" only puts assize on PATH.'
    default: "true"
  comment:
    description: '"false" writes no comment on the pull request.'
    default: "true"
  cache:
    description: '"false" takes no build from the cache, and a release only with `sha256`. Use that in a job that holds the signing key.'
    default: "true"
  sha256:
    description: The checksum that the release's archive must have. By default, the one in the release's SHA256SUMS.
    default: ""

runs:
  using: composite
  steps:
    - name: Download the release
      id: release
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
        ASSIZE_SHA256: ${{ inputs.sha256 }}
        CACHE: ${{ inputs.cache }}
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name || github.repository }}
      run: |
        digest=$(bash "$GITHUB_ACTION_PATH/scripts/ci-install.sh" digest)
        folder=$RUNNER_TEMP/assize-$digest
        # A release's files can be replaced, so a job with the signing key takes only one whose checksum is pinned.
        if [ "$CACHE" != true ] && [ -z "${ASSIZE_SHA256:-}" ]; then REPOSITORY=; fi
        ASSIZE_URL=${REPOSITORY:+$GITHUB_SERVER_URL/$REPOSITORY} bash "$GITHUB_ACTION_PATH/scripts/ci-install.sh" download "$folder"
        echo "folder=$folder" >> "$GITHUB_OUTPUT"
        # A fork's other jobs could put another program in its pull request's cache.
        if [ ! -e "$folder/bin/assize" ] && [ "$CACHE" = true ] && [ "$HEAD_REPOSITORY" = "$GITHUB_REPOSITORY" ]; then
          echo "key=assize-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$digest" >> "$GITHUB_OUTPUT"
        fi

    - name: Restore the build
      id: restored
      if: steps.release.outputs.key
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.release.outputs.folder }}/bin
        key: ${{ steps.release.outputs.key }}

    - name: Build, unless it is there
      shell: bash
      env:
        FOLDER: ${{ steps.release.outputs.folder }}
      run: | # zizmor: ignore[github-env] The folder is the runner's own.
        bash "$GITHUB_ACTION_PATH/scripts/ci-install.sh" build "$FOLDER"
        echo "$FOLDER/bin" >> "$GITHUB_PATH"

    # Saved here, because a cache's own last step is skipped when the gate fails.
    - name: Save the build
      if: steps.release.outputs.key && steps.restored.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.release.outputs.folder }}/bin
        key: ${{ steps.release.outputs.key }}

    # Only what `--base` reads is trusted. A pull request's own assize.toml is not.
    - name: Trust the base's configuration
      shell: bash
      run: | # zizmor: ignore[github-env] The value is the workflow's own.
        echo "ASSIZE_TRUST=${ASSIZE_TRUST:-base}" >> "$GITHUB_ENV"

    - name: Gate
      if: inputs.gate != 'false'
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        PROPOSED: ${{ github.event.pull_request.head.sha }}
        COMMENT: ${{ inputs.comment == 'true' && github.event.pull_request.number || '' }}
        GITHUB_TOKEN: ${{ github.token }}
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
        assize gate --base="$BASE" --format github ${COMMENT:+"--comment=$COMMENT"}
