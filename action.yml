name: pawl check
description: Refuse a change whose green test suite can't be trusted.
branding: { icon: check-circle, color: green }
inputs:
  base:
    description: What to compare with. By default that is the base of the pull request or of the merge queue, or what a push started from. The checkout needs its history, so set fetch-depth to 0.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  run:
    description: Run the project's tests. Install its packages first, or set this to false.
    default: "true"
  strict:
    description: Block on warnings too.
    default: "false"
  review:
    description: Have an installed agent set an exam. It needs that agent's key in the environment, and run set to true.
    default: "false"
  story:
    description: Text that says what the change must do, such as the pull request's body. Without it, a review goes by the commit messages.
    default: ""
  verify:
    description: Also refuse a change that has a commit which pawl did not prove.
    default: "false"
  allowed-signers:
    description: With verify, the path of an allowed-signers file. It is read from the base, so a pull request can't change it.
    default: ""
  signed:
    description: With allowed-signers, what those keys must have signed. It is approvals, landings or both.
    default: approvals
runs:
  using: composite
  steps:
    - name: Build pawl
      shell: bash
      working-directory: ${{ github.action_path }}
      run: node scripts/ready.js
    - name: Verify the proof
      if: inputs.verify == 'true'
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        TIP: ${{ github.event.pull_request.head.sha || github.sha }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PUSHED_OVER: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        SIGNERS: ${{ inputs.allowed-signers }}
        SIGNED: ${{ inputs.signed }}
        IS_FORK: ${{ github.event.pull_request.head.repo.fork }}
        FORK: ${{ github.event.pull_request.head.repo.clone_url }}
      run: |
        . "$GITHUB_ACTION_PATH/scripts/action-base.sh"
        flags=(--fetch)
        # A pull request brings a fork's commits, and not its notes.
        if [ "${IS_FORK:-}" = true ] && GIT_TERMINAL_PROMPT=0 git ls-remote -- "$FORK" HEAD > /dev/null; then flags+=(--fetch-from "$FORK"); fi
        if [ -n "$SIGNERS" ] && [ -n "$BASE" ]; then
          git show "$BASE:$SIGNERS" > "$RUNNER_TEMP/pawl-allowed-signers"
          flags+=(--allowed-signers "$RUNNER_TEMP/pawl-allowed-signers" --signed "${SIGNED:-approvals}")
        fi
        node "$GITHUB_ACTION_PATH/dist/pawl.cjs" verify "${flags[@]}" "$BASE..$TIP"
    - name: Check the change
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        TIP: ${{ github.event.pull_request.head.sha || github.sha }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PUSHED_OVER: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        RUN: ${{ inputs.run }}
        STRICT: ${{ inputs.strict }}
        REVIEW: ${{ inputs.review }}
        STORY: ${{ inputs.story }}
      run: |
        . "$GITHUB_ACTION_PATH/scripts/action-base.sh"
        flags=(--format github)
        if [ -n "$BASE" ]; then flags+=(--base "$BASE"); fi
        if [ "$RUN" = false ]; then flags+=(--no-run); fi
        if [ "$STRICT" = true ]; then flags+=(--strict); fi
        if [ "${REVIEW:-}" = true ]; then flags+=(--review); fi
        if [ -n "${STORY:-}" ]; then flags+=(--story -); fi
        node "$GITHUB_ACTION_PATH/dist/pawl.cjs" check "${flags[@]}" <<< "${STORY:-}"
