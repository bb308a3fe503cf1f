name: pawl check
description: Refuse a change whose green test suite can't be trusted.
branding: { icon: check-circle, color: green }
inputs:
  base:
    description: What to compare with. The checkout needs its history, so set fetch-depth to 0.
    default: ${{ github.event.pull_request.base.sha }}
  run:
    description: Run the project's tests. Install its packages first, or set this to false.
    default: "true"
  strict:
    description: Block on warnings too.
    default: "false"
runs:
  using: composite
  steps:
    - name: Build pawl
      shell: bash
      working-directory: ${{ github.action_path }}
      run: node scripts/ready.js
    - name: Check the change
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        RUN: ${{ inputs.run }}
        STRICT: ${{ inputs.strict }}
      run: |
        flags=(--format github)
        if [ -n "$BASE" ]; then flags+=(--base "$BASE"); fi
        if [ "$RUN" = false ]; then flags+=(--no-run); fi
        if [ "$STRICT" = true ]; then flags+=(--strict); fi
        node "$GITHUB_ACTION_PATH/dist/pawl.cjs" check "${flags[@]}"
