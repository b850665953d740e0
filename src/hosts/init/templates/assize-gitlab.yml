# Fails a merge request that lacks its reviews, and says why in a Code Quality report and one comment.
# Include this file in .gitlab-ci.yml, and turn on "Pipelines must succeed". A merge request runs its own copy of both.
#
# The comment needs the masked variable GITLAB_TOKEN: a token of its own, with the scope api and the role Reporter. Every
# branch can read that variable, so never give this job a signing key or a model's key.
assize-gate:
  stage: test
  needs: []
  # An image that has assize, git and a shell skips the install.
  image: rust:1.95
  # A default before_script would run the merge request's code.
  inherit:
    default: [tags]
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    ASSIZE_SERVER: https://github.com
    ASSIZE_SOURCE: OWNER/assize@COMMIT
  # There is no cache, since a job of any branch could put another program in it.
  before_script:
    - |
      if ! command -v assize > /dev/null; then
        assize_folder=$(mktemp -d)
        export ASSIZE_URL="$ASSIZE_SERVER/${ASSIZE_SOURCE%@*}" PATH="$assize_folder/bin:$PATH"
        git init --quiet "$assize_folder/source"
        git -C "$assize_folder/source" fetch --quiet --depth 1 "$ASSIZE_URL" "${ASSIZE_SOURCE#*@}"
        git -C "$assize_folder/source" checkout --quiet FETCH_HEAD
        bash "$assize_folder/source/scripts/ci-install.sh" download "$assize_folder"
        GITLAB_TOKEN='' bash "$assize_folder/source/scripts/ci-install.sh" build "$assize_folder"
      fi
  script:
    # The policy is that of the target branch's tip. In a fork's pipeline, origin is the fork.
    - if [ "$CI_PROJECT_ID" = "$CI_MERGE_REQUEST_PROJECT_ID" ]; then target=origin; else target=$CI_MERGE_REQUEST_PROJECT_URL.git; fi
    # A fork's job cannot read a private parent, and is then held to the commit where it left that.
    - |
      if git fetch --quiet "$target" "refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"; then
        base=$(git rev-parse --verify FETCH_HEAD)
      elif [ "$target" != origin ]; then
        base=$CI_MERGE_REQUEST_DIFF_BASE_SHA
      else
        exit 1
      fi
    - rm -f assize-code-quality.json
    - assize gate --base "$base" --format gitlab --exit-zero > assize-code-quality.json || rm -f assize-code-quality.json
    - assize gate --base "$base" --comment
  artifacts:
    when: always
    reports:
      codequality: assize-code-quality.json
